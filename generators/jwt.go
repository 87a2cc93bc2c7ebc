package generators

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"time"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
)

func init() { implement(jwtEntry) }

func jwtEntry(j *spec.JWT) entry {
	// Stores keep a digest of this, so another format would replace every token.
	recipe, _ := json.Marshal([]any{j.Claims, j.Duration / time.Second})
	return entry{minted: true, dictates: string(recipe) + targetOf(j.SigningKey).String(), resolve: single(func(t *task) (value, error) {
		secret, err := input(t, j.SigningKey)
		if err != nil {
			return value{}, t.blocked(err)
		}
		d := derivation{source: "jwt", from: secret, recipe: recipe, fits: func([]byte) bool { return false }}
		key, err := mint.ParseTokenKey(secret.Bytes, j.Algorithm)
		if err != nil && t.Preview && strings.Contains(string(secret.Bytes), standInMark) {
			return d.resolve(t)
		} else if err != nil {
			return value{}, err
		}
		d.make = func() ([]byte, error) { return key.Sign(claimsAt(t.Sys.Now(), j)) }
		d.fits = func(token []byte) bool {
			claims, ok := key.Verify(token)
			return ok && hasClaims(claims, j.Claims)
		}
		token, err := d.resolve(t)
		if claims, ok := key.Verify(token.Bytes); ok {
			checkTokenExpiry(t, claims, j.Notice())
		}
		return token, err
	})}
}

func claimsAt(now time.Time, j *spec.JWT) spec.Data {
	claims := spec.Data{"iat": now.Unix()}
	if j.Duration > 0 {
		claims["exp"] = now.Add(j.Duration).Unix()
	}
	maps.Copy(claims, j.Claims)
	return claims
}

// hasClaims reports whether a token's JSON has all the wanted claims.
func hasClaims(claims []byte, wanted spec.Data) bool {
	var has, with spec.Data
	overlay, _ := json.Marshal(wanted)
	if json.Unmarshal(claims, &has) != nil || len(wanted) == 0 {
		return has != nil
	}
	with = maps.Clone(has)
	return json.Unmarshal(overlay, &with) == nil && reflect.DeepEqual(has, with)
}

func checkTokenExpiry(t *task, claims []byte, notice time.Duration) {
	var token struct {
		Expiry float64 `json:"exp"`
	}
	if json.Unmarshal(claims, &token) != nil || token.Expiry == 0 {
		return
	}
	if due := ending(t.Sys.Now(), time.Unix(int64(token.Expiry), 0), notice); due != "" {
		t.drifted(t.id(t.Key()), due)
	}
}
