package spec

import (
	"cmp"
	"errors"
	"strings"

	"mintage.dev/mintage/internal/naming"
)

// Ref names another Secret's generator.
type Ref struct {
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// SecretRef is another entry's value. A template's reference to a key of its
// own Secret has that Secret's name filled in.
type SecretRef struct {
	Entry
	Secret    Ref    `json:"secret"`
	SecretKey string `json:"secretKey,omitempty"`
	Previous  bool   `json:"previous,omitempty"`
}

func (r *SecretRef) Footprint() Footprint { return r.unstored().following(r.input()) }

func (r *SecretRef) input() Input { return Input{&r.Secret, r.SecretKey} }

// Every part of a reference is checked as the API server would, which also
// keeps it from leading out of the store's folder.

const secretRefDoc = `The values of other keys, as 'KEY: name/key', 'KEY: name/namespace/key' or a mapping. The other key
belongs to any Secret generator of the run, in any order, or else is an entry of the store. That is
how packages share a value.

A reference is looked up on every run and is not stored, so it follows a rotation. References that
form a loop are an error.`

func secretRef() shape[SecretRef] { return secretRefShape(false).named("secretRef") }

// secretRefShape is a reference to a value. If mayBeOwn, one that names no
// Secret is to a key of its own.
func secretRefShape(mayBeOwn bool) shape[SecretRef] {
	secret := required("secret", text(naming.CheckName), func(r *SecretRef) *string { return &r.Secret.Name },
		"The Secret's name as its generator writes it, without a hash or an overlay's prefix.")
	secret.required = !mayBeOwn
	short := parsed(parseSecretRef)
	if mayBeOwn {
		short = parsed(parseValueRef)
	}
	return either(isScalar, short, objectOf(
		secret,
		optional("namespace", namespace(), func(r *SecretRef) *string { return &r.Secret.Namespace },
			"That Secret's namespace. The default is this Secret's."),
		required("key", text(naming.CheckKey), func(r *SecretRef) *string { return &r.SecretKey }, "The key in that Secret."),
		optional("previous", boolean(), func(r *SecretRef) *bool { return &r.Previous },
			"With true, this gives the value from before the last rotation. If there was none, or it was purged, it gives the present value."),
	))
}

// valueRef is a field that names the value which an entry is made from.
func valueRef() shape[SecretRef] {
	return secretRefShape(true).then(func(v value, r *SecretRef) { r.At = v.at }).named("valueRef")
}

func parseValueRef(s string, r *SecretRef) error {
	if strings.Contains(s, "/") {
		return parseSecretRef(s, r)
	}
	r.SecretKey = s
	return naming.CheckKey(s)
}

func parseSecretRef(s string, r *SecretRef) error {
	if slashes := strings.Count(s, "/"); slashes < 1 || slashes > 2 {
		return errors.New("not a reference; write name/key or name/namespace/key")
	}
	last := strings.LastIndexByte(s, '/')
	r.SecretKey = s[last+1:]
	return cmp.Or(parseRef(s[:last], &r.Secret), naming.CheckKey(r.SecretKey))
}

func caRef() shape[Ref] {
	s := parsed(parseRef)
	s.read = func(v value, r *Ref) {
		if written, ok := v.text(); ok {
			if v.lok8s && strings.Count(written, "/") == 1 {
				written = strings.TrimSuffix(written, "/") // no namespace is the config's own
			}
			v.passes(parseRef(written, r))
		}
	}
	return s
}

func parseRef(s string, r *Ref) error {
	if strings.Count(s, "/") > 1 {
		return errors.New("not a reference; write name or name/namespace")
	}
	var qualified bool
	r.Name, r.Namespace, qualified = strings.Cut(s, "/")
	if err := naming.CheckName(r.Name); err != nil || !qualified {
		return err
	}
	return naming.CheckNamespace(r.Namespace)
}
