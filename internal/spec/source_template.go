package spec

import (
	"cmp"
	"slices"

	"mintage.dev/mintage/internal/pattern"
)

const maxRandomBytes = 4096

// Template is a value composed from fields. Its pattern parses, and its
// placeholders are exactly the Keys of the fields. The entries of the older
// "fields" section are under Passwd and Bytes.
type Template struct {
	Entry
	Pattern   string       `json:"pattern,omitempty"`
	Literals  []Literal    `json:"literals,omitempty"`
	Passwd    []Passwd     `json:"passwd,omitempty"`
	Env       []Env        `json:"env,omitempty"`
	SecretRef []SecretRef  `json:"secretRef,omitempty"`
	Keys      []PrivateKey `json:"keys,omitempty"`
	Bytes     []Bytes      `json:"bytes,omitempty"`
}

func (t *Template) Footprint() Footprint {
	f := t.stored()
	for i := range t.SecretRef {
		f.Reads = append(f.Reads, t.SecretRef[i].input())
	}
	return f
}

func (t *Template) sortParts() {
	t.Literals, t.Passwd, t.Env = sorted(t.Literals), sorted(t.Passwd), sorted(t.Env)
	t.SecretRef, t.Keys, t.Bytes = sorted(t.SecretRef), sorted(t.Keys), sorted(t.Bytes)
}

// Bytes is a template field of random bytes.
type Bytes struct {
	Entry
	Count    int    `json:"count,omitempty"`
	Encoding string `json:"encoding,omitempty"`
}

// The values of Bytes.Encoding. Bash.Encode is "", Base64 or Hex.
const (
	Base64            = "base64"
	Base64URL         = "base64url"
	Base64Unpadded    = "base64-unpadded"
	Base64URLUnpadded = "base64url-unpadded"
	Hex               = "hex"
)

func template() shape[Template] {
	checkPattern := func(s string) error {
		_, err := pattern.Parse(s)
		return err
	}
	return objectOf(
		required("pattern", text(checkPattern), func(t *Template) *string { return &t.Pattern },
			"Text with {placeholders}, each declared in one of the other sections. {{ and }} are braces."),
		optional("literals", literals(), func(t *Template) *[]Literal { return &t.Literals }, "Fields as written."),
		optional("passwd", passwds(), func(t *Template) *[]Passwd { return &t.Passwd }, "Random passwords."),
		optional("env", entriesOf(env()), func(t *Template) *[]Env { return &t.Env }, "Environment variables."),
		optional("secretRef", entriesOf(secretRefShape(true)), func(t *Template) *[]SecretRef { return &t.SecretRef },
			"Other values. Without a slash, a key of this same Secret."),
		optional("key", entriesOf(privateKey()), func(t *Template) *[]PrivateKey { return &t.Keys }, "Private keys."),
		optional("bytes", entriesOf(randomBytes()), func(t *Template) *[]Bytes { return &t.Bytes },
			"Random bytes: a count, or {bytes, encoding}."),
		optional("fields", converted(entriesOf(olderFieldShape()), keepOlderFields), whole[Template],
			"The older form: each is a passwd mapping or a bytes mapping."),
	).then(checkPlaceholders).named("template")
}

func byteCount() shape[Bytes] {
	return within(number("a count of bytes", 1, maxRandomBytes), func(b *Bytes) *int { return &b.Count })
}

func bytesFields() []field[Bytes] {
	return []field[Bytes]{
		required("bytes", byteCount(), whole[Bytes], "How many random bytes."),
		optional("encoding", orBlank(oneOf(Base64, Base64URL, Base64Unpadded, Base64URLUnpadded, Hex)),
			func(b *Bytes) *string { return &b.Encoding }, "How they are written. Default: base64."),
	}
}

func randomBytes() shape[Bytes] {
	return either(isScalar, byteCount(), objectOf(bytesFields()...)).
		then(func(_ value, b *Bytes) { b.Encoding = cmp.Or(b.Encoding, Base64) })
}

// olderField is an entry of "fields": random bytes if it has a Count, and
// otherwise a password.
type olderField struct {
	Bytes
	password Password
}

func olderFieldShape() shape[olderField] {
	fields := slices.Concat(
		embedded(bytesFields(), func(f *olderField) *Bytes { return &f.Bytes }),
		embedded(passwordFields(), func(f *olderField) *Password { return &f.password }))
	for i := range fields {
		fields[i].required = false
	}
	return objectOf(fields...).then(func(v value, f *olderField) {
		isPassword := f.password.Length > 0 || f.password.Alphabet != "" || len(f.password.Require) > 0
		switch {
		case isPassword && f.Count == 0 && f.Encoding == "":
			f.password.finish(v, defaultPasswordLength)
		case !isPassword && f.Count > 0:
			f.Encoding = cmp.Or(f.Encoding, Base64)
		default:
			v.errorf("a field is either a password or random bytes; give length (with chars, require) or bytes (with encoding), not both")
		}
	})
}

func keepOlderFields(fields []olderField, t *Template) {
	for _, f := range fields {
		if f.Count > 0 {
			t.Bytes = append(t.Bytes, f.Bytes)
		} else {
			t.Passwd = append(t.Passwd, Passwd{f.Entry, f.password})
		}
	}
}

// checkPlaceholders makes sure that the pattern and its fields match one to one.
func checkPlaceholders(v value, t *Template) {
	compiled, err := pattern.Parse(t.Pattern)
	if !v.passes(err) {
		return
	}
	fields := slices.Concat(entries(t.Literals), entries(t.Passwd), entries(t.Env),
		entries(t.SecretRef), entries(t.Keys), entries(t.Bytes))
	eachRepeat(fields, func(first, again Entry) {
		v.errorAt(again.At, "the field is also declared at %s; keep one of them", first.At.Field)
	})

	placeholders := compiled.Placeholders()
	isUsed, isDeclared := map[string]bool{}, map[string]bool{}
	for _, name := range placeholders {
		isUsed[name] = true
	}
	var unused []string
	for _, e := range fields {
		if isDeclared[e.Key] = true; !isUsed[e.Key] {
			unused = append(unused, e.Key)
		}
	}
	at := v.peek("pattern").at
	for i, name := range placeholders {
		if isDeclared[name] {
			continue
		}
		// The name stays unsaid: it may be part of a password that has braces.
		advice := "declare it, or write {{ and }} for braces"
		if meant := nearest(name, unused[:min(len(unused), fewKeys)]); meant != "" {
			advice = suggest(name, []string{meant})
			isUsed[meant], unused = true, slices.DeleteFunc(unused, func(key string) bool { return key == meant })
		}
		v.errorAt(at, "placeholder %d of the pattern, counting each name once, is not declared; %s", i+1, advice)
	}
	for _, e := range fields {
		if !isUsed[e.Key] {
			v.errorAt(e.At, "the pattern doesn't use this field; write {%s} in it, or remove the field", e.Key)
		}
	}
}

func entries[T any, P hasEntry[T]](list []T) (all []Entry) {
	for i := range list {
		all = append(all, *P(&list[i]).entry())
	}
	return all
}
