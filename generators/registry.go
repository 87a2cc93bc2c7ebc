package generators

import (
	"encoding/json"
	"errors"
	"unicode/utf8"

	"mintage.dev/mintage/internal/spec"
)

func init() { implement(registryEntry) }

// dockerConfig is the file that `docker login` writes, and the kubelet reads.
type dockerConfig struct {
	Auths map[string]dockerLogin `json:"auths"`
}

type dockerLogin struct {
	Username string `json:"username"`
	Password string `json:"password"`
	Email    string `json:"email,omitempty"`
	Auth     []byte `json:"auth"` // in base64
}

func registryEntry(r *spec.Registry) entry {
	return entry{resolve: single(func(t *task) (value, error) {
		config := dockerConfig{map[string]dockerLogin{}}
		var passwords []value
		var failure error
		for _, login := range r.Logins {
			password, err := input(t, login.Password)
			if err == nil && (len(password.Bytes) == 0 || !utf8.Valid(password.Bytes)) {
				t.report(login.Password.At, errors.New("the password is empty or is not text; give it the registry's password or token"))
				err = errReported
			}
			passwords, failure = append(passwords, password), errors.Join(failure, err)
			config.Auths[login.Key] = dockerLogin{login.Username, string(password.Bytes), login.Email, append([]byte(login.Username+":"), password.Bytes...)}
		}
		encoded, _ := json.Marshal(config) // only strings and bytes.
		return plain(encoded).madeFrom(passwords...), failure
	})}
}
