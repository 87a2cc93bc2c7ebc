package certs

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

// The sample is what a user has stored in the middle of a replacement. Never make it anew.
func TestAStoredReplacementGoesOnAndKeystoresKeepTheirBytes(t *testing.T) {
	t.Parallel()
	s := site{testenv.NewWorkspace(t), t}
	s.Copy("e2e/certs/testdata")
	s.deploy("0", "--frozen")
	s.mustHold("0/api/ca.crt", 2)
	// Other bytes would give the Secret another name, and restart its users.
	for file, want := range map[string]string{"key.p12": "0204191bee242a87", "trust.p12": "268164f09db5e4b2"} {
		if got := fmt.Sprintf("%x", sha256.Sum256([]byte(s.Read("0/java/"+file))))[:16]; got != want {
			t.Errorf("%s has the digest %s, want %s", file, got, want)
		}
	}
	s.step("root", "sign")
	s.step("root", "retire")
	s.deploy("1")
	s.mustVerify("1/api/tls.crt", "0/api/ca.crt", "-no_check_time")
	s.mustHold("1/api/ca.crt", 1)
}
