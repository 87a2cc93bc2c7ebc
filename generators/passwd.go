package generators

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

func init() { implement(passwdEntry) }

func passwdEntry(p *spec.Passwd) entry {
	return entry{minted: true, resolve: single(func(t *task) (value, error) {
		password, err := t.obtain(p.Key, store.Request{Source: "passwd"}, func() ([]byte, error) { return mint.Password(t.Sys.Rand, p.Password) })
		if err == nil {
			err = t.checkPassword(password, p.Password)
		}
		return valueOf(password), err
	})}
}

// checkPassword warns if p would not give that password. The warning tells only
// what the config asks for, since even a password's length is a secret.
func (t *task) checkPassword(password store.Value, p spec.Password) error {
	switch text := string(password.Bytes); {
	case strings.HasSuffix(text, "\n") && !strings.Contains(p.Alphabet, "\n"):
		return t.suspect(password, "ends in a line break, which an editor may have added")
	case utf8.RuneCountInString(text) < p.Length:
		return t.suspect(password, fmt.Sprintf("is not %d characters long", p.Length))
	case utf8.RuneCountInString(text) > p.Length:
		t.drifted(password.ID, fmt.Sprintf("is not %d characters long", p.Length))
	case strings.Trim(text, p.Alphabet) != "":
		t.drifted(password.ID, "has characters that chars doesn't allow")
	case len(mint.MissingClasses(text, p.Require)) > 0:
		t.drifted(password.ID, "lacks a class of characters that require lists")
	}
	return nil
}
