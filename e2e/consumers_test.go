package e2e

import (
	"os"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

func TestWireGuardAndAgeAcceptOurKeys(t *testing.T) {
	t.Parallel()
	w := testenv.NewWorkspace(t)
	mintInto(t, w, `
- name: s
  key:
    wg: {algorithm: x25519, encoding: wireguard, publicKey: wg.pub}
    age: {algorithm: x25519, encoding: age, publicKey: age.pub}
    p384: {algorithm: ecdsa, curve: P-384}`)

	if got := w.WithStdin(w.Read("s/wg")).Run("wg", "pubkey"); got != w.Read("s/wg.pub")+"\n" {
		t.Errorf("wg gives another public half: %s", got)
	}
	encrypted := w.WithStdin("hello").Run("age", "--armor", "--recipients-file", "s/age.pub")
	if got := w.WithStdin(encrypted).Run("age", "--decrypt", "--identity", "s/age"); got != "hello" {
		t.Errorf("age decrypts to %q", got)
	}
	mustMention(t, w.Run("openssl", "pkey", "-in", "s/p384", "-check", "-text_pub", "-noout"), "Key is valid", "P-384")

	// And the other way round.
	theirs := map[string]string{"wg": w.Run("wg", "genkey"), "age": w.Run("age-keygen")}
	for key, private := range theirs {
		w.WithStdin(private).Run("mintage", "store", "set", "--root", "package", "theirs", key)
	}
	mintInto(t, w, `
- name: theirs
  key:
    wg: {algorithm: x25519, encoding: wireguard, publicKey: wg.pub}
    age: {algorithm: x25519, encoding: age, publicKey: age.pub}`)
	mustMention(t, w.WithStdin(theirs["wg"]).Run("wg", "pubkey"), w.Read("theirs/wg.pub")+"\n")
	mustMention(t, theirs["age"], "public key: "+w.Read("theirs/age.pub")+"\n")
}

// verifyInPython prints the claims of each token that it accepts.
const verifyInPython = `
import argon2, jwt
read = lambda key: open("s/" + key).read()

argon2.PasswordHasher().verify(read("argon2"), read("password"))
try:
    argon2.PasswordHasher().verify(read("argon2"), "wrong")
except argon2.exceptions.VerifyMismatchError:
    print("argon2 refuses another password")

for algorithm in ["HS256", "RS256", "ES256", "ES384", "EdDSA"]:
    token, key = read(algorithm), read("password")
    if algorithm != "HS256":
        [public] = jwt.PyJWKSet.from_json(read(algorithm + ".jwks")).keys
        assert public.key_id == jwt.get_unverified_header(token)["kid"]
        key = public.key
    claims = jwt.decode(token, key, [algorithm], audience="shop")
    print(algorithm, claims["admin"], claims["exp"] - claims["iat"])
`

// pythonWith returns the pinned Python, or else the system's, if it has the modules.
func pythonWith(t *testing.T, w *testenv.Workspace, modules string) string {
	t.Helper()
	for _, python := range []string{testenv.Tool(t, "python3"), "/usr/bin/python3"} {
		if _, err := os.Stat(python); err == nil && w.Try(python, "-c", "import "+modules).Code == 0 {
			return python
		}
	}
	testenv.Lacks(t, "Python with "+modules)
	return ""
}

func TestOtherImplementationsVerifyOurHashesAndTokens(t *testing.T) {
	t.Parallel()
	w := testenv.NewWorkspace(t)
	python := pythonWith(t, w, "argon2, cryptography, jwt")
	mintInto(t, w, `
- name: s
  passwd: {password: {length: 40, chars: alphanum+symbols}}
  hash: {argon2: password, bcrypt: {of: password, algorithm: bcrypt}}
  key:
    rsa: {bits: 2048, jwks: RS256.jwks}
    p256: {algorithm: ecdsa, jwks: ES256.jwks}
    p384: {algorithm: ecdsa, curve: P-384, jwks: ES384.jwks}
    ed25519: {algorithm: ed25519, encoding: openssh, jwks: EdDSA.jwks}
  jwt:
    HS256: &token {key: password, claims: {aud: [shop], admin: false}, duration: 1d}
    RS256: {<<: *token, key: rsa, algorithm: RS256}
    ES256: {<<: *token, key: p256}
    ES384: {<<: *token, key: p384}
    EdDSA: {<<: *token, key: ed25519}`)

	want := []string{"argon2 refuses another password", "HS256", "RS256", "ES256", "ES384", "EdDSA", ""}
	if got := w.Run(python, "-c", verifyInPython); strings.ReplaceAll(got, " False 86400", "") != strings.Join(want, "\n") {
		t.Errorf("got:\n%s", got)
	}
	w.Write("htpasswd", "user:"+w.Read("s/bcrypt"))
	w.WithStdin(w.Read("s/password")).Run("htpasswd", "-v", "-i", "./htpasswd", "user")
}
