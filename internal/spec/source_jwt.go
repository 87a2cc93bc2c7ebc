package spec

import (
	"cmp"
	"time"
)

// JWT is a signed JSON Web Token.
type JWT struct {
	Entry
	SigningKey SecretRef     `json:"signingKey"`
	Algorithm  string        `json:"algorithm,omitempty"` // "" for the one that goes with the key
	Claims     Data          `json:"claims,omitempty"`
	Duration   time.Duration `json:"duration,omitempty"` // 0 for a token that never expires
	// RenewBefore is how long before its end a token is due. It is 0 if not said.
	RenewBefore time.Duration `json:"-"`
}

func (j *JWT) Footprint() Footprint {
	return j.stored().following(j.SigningKey.input()).renewed(ByMinting)
}

// Notice returns how long before its end the token is due.
func (j *JWT) Notice() time.Duration {
	const longest = 30 * day
	return cmp.Or(j.RenewBefore, min(longest, j.Duration/3), longest)
}

const jwtDoc = `Signed JSON Web Tokens. A token is stored, and signed again when its key, claims or duration change.
A token that you imported stays as long as it fits its key. A render warns before a token expires,
and never renews it. A rotation does.

  jwt:
    ANON: {key: JWT_SECRET, claims: {role: anon}, duration: 365d}`

func jwt() shape[JWT] {
	return objectOf(
		required("key", valueRef(), func(j *JWT) *SecretRef { return &j.SigningKey },
			"What signs the token: a KEY of this Secret, or a value of another as secretRef names it. It is a private key, or for HS256 a secret of at least 32 bytes."),
		optional("algorithm", orBlank(oneOf("HS256", "RS256", "ES256", "ES384", "EdDSA")), func(j *JWT) *string { return &j.Algorithm },
			"The algorithm: 'HS256', 'RS256', 'ES256', 'ES384' or 'EdDSA'. The default is the one that goes with the key."),
		optional("claims", uncut(data()), func(j *JWT) *Data { return &j.Claims },
			"The token's claims. Mintage adds iat, the time of signing, unless it is given here."),
		optional("duration", duration(), func(j *JWT) *time.Duration { return &j.Duration },
			"How long the token is valid from the time of signing, such as 365d. It sets the claim exp. Without it, the token never expires."),
		optional("renewBefore", duration(), func(j *JWT) *time.Duration { return &j.RenewBefore },
			"How long before the token's end the warnings begin. The default is 30 days, or a third of duration if that is less."),
	).then(func(v value, j *JWT) {
		if _, ok := j.Claims["exp"]; ok && j.Duration != 0 {
			v.peek("duration").errorf("the claim exp also says when the token expires; remove one of them")
		}
		if j.Duration != 0 && j.RenewBefore >= j.Duration {
			v.peek("renewBefore").errorf("a new token would be due at once; make this shorter than duration")
		}
	}).named("jwt")
}
