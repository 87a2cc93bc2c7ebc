package spec

import "cmp"

// Hash is the salted hash of a password.
type Hash struct {
	Entry
	Of        SecretRef `json:"of"`
	Algorithm string    `json:"algorithm,omitempty"`
}

func (h *Hash) Footprint() Footprint { return h.stored().following(h.Of.input()).renewed(ByInputs) }

// The values of Hash.Algorithm.
const (
	Argon2id = "argon2id"
	Bcrypt   = "bcrypt"
	SCRAM    = "scram-sha-256"
)

const hashDoc = `Salted hashes of passwords, as 'KEY: {of, algorithm}' or 'KEY: PASSWORD_KEY'. A hash is stored, and
made again when its password or its algorithm changes. A hash that you imported stays as long as it
fits its password.`

func hash() shape[Hash] {
	of := within(valueRef(), func(h *Hash) *SecretRef { return &h.Of })
	return either(isScalar, of, objectOf(
		required("of", of, whole[Hash], "The password: a KEY of this Secret, or a value of another as secretRef names it."),
		optional("algorithm", orBlank(oneOf(Argon2id, Bcrypt, SCRAM)), func(h *Hash) *string { return &h.Algorithm },
			`The algorithm. 'argon2id' (the default) gives a PHC string, with 64 MiB, 3 passes and 4 lanes.
'bcrypt' has cost 10, and takes at most 72 bytes. 'scram-sha-256' is PostgreSQL's form, and takes an
ASCII password.`),
	)).then(func(_ value, h *Hash) { h.Algorithm = cmp.Or(h.Algorithm, Argon2id) }).named("hash")
}
