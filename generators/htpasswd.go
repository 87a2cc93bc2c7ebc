package generators

import (
	"bytes"
	"errors"
	"io"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

const htpasswdSource = "htpasswd"

func init() { implement(htpasswdEntry) }

func htpasswdEntry(h *spec.Htpasswd) entry {
	return entry{minted: true, dictates: h.Username.Literal + ":" + h.Password.Literal, resolve: single(func(t *task) (value, error) {
		line, adopted, err := adoptedLine(t, h.Key)
		if err == nil && !adopted {
			line, adopted = cachedLine(t, h)
		}
		if err == nil && !adopted {
			line, err = resolveLine(t, h)
		}
		return valueOf(line), err
	})}
}

// adoptedLine returns a line that was imported from a live Secret. Its password
// is unknown, so minting the three entries would lock its users out.
func adoptedLine(t *task, key string) (line store.Value, ok bool, err error) {
	if !t.Store.Holds(t.id(key), t.token()) || t.Store.Holds(t.id(key+spec.LineSuffix), "") {
		return line, false, nil
	}
	if line, err = t.Store.Get(t.id(key)); err == nil && !bytes.Contains(line.Bytes, []byte(":")) {
		err = t.damaged(line.ID, errors.New("is not a user:hash line"))
	}
	return line, true, err
}

// cachedLine returns the line of a lok8s config whose three entries are all as
// lok8s left them. lok8s never makes a line again, so the one in use may be older
// than the config and than the stored credentials.
func cachedLine(t *task, h *spec.Htpasswd) (line store.Value, ok bool) {
	if !t.owner.Lok8s || t.token() != "" {
		return line, false
	}
	var cached [3]store.Value
	for i, suffix := range []string{spec.UsernameSuffix, spec.PasswordSuffix, spec.LineSuffix} {
		var err error
		if cached[i], err = t.Store.Get(t.id(h.Key + suffix)); err != nil || cached[i].Source != "" {
			return line, false // resolveLine deals with it
		}
	}
	if line = cached[2]; !mint.IsHtpasswd(line.Bytes) {
		return line, false
	}
	for i, c := range []spec.Credential{h.Username, h.Password} {
		if c.Generate != nil {
			cached[i].Edited = false // what is deployed is the line, which is whole
			_ = t.checkPassword(cached[i], *c.Generate)
		} else if string(cached[i].Bytes) != c.Literal {
			t.drifted(cached[i].ID, "is not the one in the config")
		}
	}
	if !mint.HtpasswdMatches(line.Bytes, cached[0].Bytes, cached[1].Bytes) {
		t.drifted(line.ID, "is not for the stored username and password")
	}
	return line, true
}

func resolveLine(t *task, h *spec.Htpasswd) (store.Value, error) {
	username, usernameErr := credential(t, h.Key+spec.UsernameSuffix, h.Username, mint.Username)
	password, passwordErr := credential(t, h.Key+spec.PasswordSuffix, h.Password, mint.Password)
	if usernameErr != nil || passwordErr != nil {
		t.report(t.At, usernameErr)
		t.report(t.At, passwordErr)
		return store.Value{}, t.blocked(errReported)
	}
	if err := mint.CheckCredentials(username.Bytes, password.Bytes); err != nil {
		return store.Value{}, err
	}

	key := h.Key + spec.LineSuffix
	request := store.Request{Source: htpasswdSource, Inputs: []store.Value{username, password}}
	hash := func() ([]byte, error) { return mint.Htpasswd(username.Bytes, password.Bytes) }
	line, err := t.obtain(key, request, hash)
	if err != nil || line.Minted || mint.HtpasswdMatches(line.Bytes, username.Bytes, password.Bytes) {
		return line, err
	}
	return t.renew(line, request, hash)
}

// credential returns a username or a password. A literal is not minted, so it
// follows the config; the store has it too, for those who refer to it.
func credential(t *task, key string, c spec.Credential, generate func(io.Reader, spec.Password) ([]byte, error)) (store.Value, error) {
	request := store.Request{Source: htpasswdSource}
	if c.Generate != nil {
		found, err := t.obtain(key, request, func() ([]byte, error) { return generate(t.Sys.Rand, *c.Generate) })
		if err == nil {
			err = t.checkPassword(found, *c.Generate)
		}
		return found, err
	}
	literal := func() ([]byte, error) { return []byte(c.Literal), nil }
	found, err := t.obtain(key, request, literal)
	if err != nil || string(found.Bytes) == c.Literal {
		return found, err
	}
	return t.renew(found, request, literal)
}
