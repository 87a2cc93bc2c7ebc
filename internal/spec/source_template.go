package spec

import (
	"cmp"
	"slices"

	"mintage.dev/mintage/internal/pattern"
	"mintage.dev/mintage/internal/spelling"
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
	switch {
	case len(t.Env) > 0: // only a person has the variables
	case len(t.Passwd)+len(t.Keys)+len(t.Bytes) > 0:
		f.Renewal = ByMinting
	case len(t.SecretRef) > 0:
		f.Renewal = ByInputs
	}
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

const templateDoc = `Text that is composed from a pattern, and stored. It is an older and simpler form of 'compose'.
Declare each placeholder in exactly one of the sections, and declare nothing that the pattern
doesn't use.

  template:
    url: {pattern: "postgres://app:{pw|url}@db", secretRef: {pw: password}}

Only the finished text is stored, so to use a part elsewhere too, give that part a key of its own
and refer to it. Rotating that key composes the text again. So does any other change of its value,
unless the template has a random part of its own, in which case Mintage warns. An edit of the
pattern or a section takes effect only when you rotate the template's key.

A placeholder may have one operator. The operators look like bash's, but have no wildcards, and an
operand can't hold a brace.

  {x^^} {x,,}       upper case, lower case
  {x^} {x,}         the same for the first character
  {x#a} {x##a}      without the prefix a
  {x%a} {x%%a}      without the suffix a
  {x/a/b} {x//a/b}  with b, which may be empty, for the first a or for every a
  {x:3} {x:3:2}     the bytes from an offset, or that many; past the end is an error
  {x|url}           percent-encoded, for any part of a URL
  {x|json}          escaped for a JSON string, without the quotes
  {x|base64}        in base64`

func template() shape[Template] {
	checkPattern := func(s string) error {
		_, err := pattern.Parse(s)
		return err
	}
	return objectOf(
		required("pattern", text(checkPattern), func(t *Template) *string { return &t.Pattern },
			`The text, with placeholders such as '{name}'. A placeholder that comes twice has the same value in
both places. Write '{{' and '}}' for braces of your own.`),
		optional("literals", literals(), func(t *Template) *[]Literal { return &t.Literals }, "Placeholders whose values are written here."),
		optional("passwd", passwds(), func(t *Template) *[]Passwd { return &t.Passwd }, "Placeholders that are random passwords."),
		optional("env", entriesOf(env()), func(t *Template) *[]Env { return &t.Env }, "Placeholders that are environment variables. Here 'optional' gives empty text, and 'update' has no effect."),
		optional("secretRef", entriesOf(secretRefShape(true)), func(t *Template) *[]SecretRef { return &t.SecretRef },
			"Placeholders that are the values of other keys. A plain KEY, or a mapping without 'secret', means a key of this Secret."),
		optional("key", entriesOf(privateKey()), func(t *Template) *[]PrivateKey { return &t.Keys }, "Placeholders that are private keys."),
		optional("bytes", entriesOf(randomBytes()), func(t *Template) *[]Bytes { return &t.Bytes },
			"Placeholders that are random bytes, given as a count or as a mapping."),
		optional("fields", converted(entriesOf(olderFieldShape()), keepOlderFields), whole[Template],
			"The older way to declare placeholders. Each is a mapping, with the fields of either 'passwd' or 'bytes'."),
	).then(checkPlaceholders).named("template")
}

func byteCount() shape[Bytes] {
	return within(number("a count of bytes", 1, maxRandomBytes), func(b *Bytes) *int { return &b.Count })
}

func bytesFields() []field[Bytes] {
	return []field[Bytes]{
		required("bytes", byteCount(), whole[Bytes], "The number of random bytes."),
		optional("encoding", orBlank(oneOf(Base64, Base64URL, Base64Unpadded, Base64URLUnpadded, Hex)),
			func(b *Bytes) *string { return &b.Encoding }, "The encoding: 'base64' (the default), 'base64url', 'base64-unpadded', 'base64url-unpadded' or 'hex'."),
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
		if meant := spelling.Nearest(name, unused[:min(len(unused), fewKeys)]); meant != "" {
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
