package spec

import (
	"errors"
	"regexp"
	"strings"

	"mintage.dev/mintage/internal/report"
)

// Registry is the logins of a pull secret.
type Registry struct {
	Logins []Login      `json:"logins,omitempty"`
	At     report.Place `json:"-"`
}

// Login is the login to one registry, whose address is the Key.
type Login struct {
	Entry
	Username string    `json:"username,omitempty"`
	Password SecretRef `json:"password"`
	Email    string    `json:"email,omitempty"`
}

func (r *Registry) Footprint() Footprint {
	f := Entry{".dockerconfigjson", r.At}.unstored().following().computed()
	for i := range r.Logins {
		f.Reads = append(f.Reads, r.Logins[i].Password.input())
	}
	f.Type = "kubernetes.io/dockerconfigjson"
	return f
}

const registryDoc = `The logins of a pull secret, as 'HOST: {username, password}'. They give the key .dockerconfigjson,
which is not stored. They also set the Secret's type, unless 'type' names another.`

func registry() shape[Registry] {
	login := objectOf(
		required("username", literal(checkLoginName), func(l *Login) *string { return &l.Username }, "The user's name, as text."),
		required("password", valueRef(), func(l *Login) *SecretRef { return &l.Password },
			"The password or token: a KEY of this Secret, or a value of another as secretRef names it."),
		optional("email", text(notEmpty), func(l *Login) *string { return &l.Email }, "An email address, for the few registries that ask for one."),
	)
	return within(mappingOf(checkRegistry, login), func(r *Registry) *[]Login { return &r.Logins }).then(func(v value, r *Registry) {
		if r.At, r.Logins = v.at, sorted(r.Logins); len(r.Logins) == 0 {
			v.errorf("it names no registry; write HOST: {username: NAME, password: KEY}")
		}
	}).named("registry")
}

func checkRegistry(address string) error {
	if !regexp.MustCompile(`^(https?://)?([\w*][\w*.-]*|\[[\da-fA-F:]+\])(:\d+)?(/[\w./-]*)?$`).MatchString(address) {
		return errors.New("not the address of a registry; write its host, with a port or a path if it has one")
	}
	return nil
}

func checkLoginName(name string) error {
	if strings.Contains(name, ":") {
		return errors.New("a username can't hold ':'; leave it out")
	}
	return notEmpty(name)
}
