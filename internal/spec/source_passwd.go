package spec

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

const (
	defaultPasswordLength = 32
	defaultUsernameLength = 16
	maxPasswordLength     = 65536
	maxBcryptBytes        = 72

	alphanum     = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	customPrefix = "custom:"
)

// Passwd is an entry of "passwd".
type Passwd struct {
	Entry
	Password
}

func (p *Passwd) Footprint() Footprint { return p.stored().renewed(ByMinting) }

// Password describes a random string. It can always be satisfied.
type Password struct {
	// Length counts characters, not bytes.
	Length int `json:"length,omitempty"`
	// Alphabet holds each character once. A custom one may go beyond ASCII.
	Alphabet string  `json:"alphabet,omitempty"`
	Require  []Class `json:"require,omitempty"` // sorted, each once
}

// Class is a class of characters that a password may be required to contain.
type Class string

// The classes.
const (
	Upper  Class = "upper"
	Lower  Class = "lower"
	Digit  Class = "digit"
	Symbol Class = "symbol"
)

// ClassOf returns the class of a character. Letters and digits are ASCII's.
func ClassOf(r rune) Class {
	switch {
	case 'A' <= r && r <= 'Z':
		return Upper
	case 'a' <= r && r <= 'z':
		return Lower
	case '0' <= r && r <= '9':
		return Digit
	default:
		return Symbol
	}
}

const passwdDoc = `Random passwords, minted once and stored. Write 'KEY: length', or a mapping. 'KEY: ~' gives 32
letters and digits. Every allowed password is equally likely.

  passwd:
    A: 64
    B: {length: 20, chars: alphanum+symbols, require: [upper, digit, symbol]}`

func passwds() shape[[]Passwd] {
	return entriesOf(within(password(), func(p *Passwd) *Password { return &p.Password }))
}

func password() shape[Password] {
	return either(isScalar, orBlank(passwordLength()), objectOf(passwordFields()...)).
		then(func(v value, p *Password) { p.finish(v, defaultPasswordLength) }).named("passwd")
}

func passwordLength() shape[Password] {
	return within(number("a password length", 1, maxPasswordLength), func(p *Password) *int { return &p.Length })
}

func passwordFields() []field[Password] {
	length := passwordLength()
	read := length.read
	length.read = func(v value, p *Password) {
		if isDefault := v.lok8s && v.isNumber() && v.node.Value == "0"; !isDefault {
			read(v, p)
		}
	}
	return []field[Password]{
		optional("length", length, whole[Password], "The number of characters. The default is 32."),
		optional("chars", orBlank(alphabet()), func(p *Password) *string { return &p.Alphabet },
			`The characters to draw from: 'alphanum' (the default), 'alphanum+symbols' (which adds
'!@#$%^&*-_=+'), 'hex' in lower case, 'base64url', or 'custom:' followed by your own. A repeated
character counts once.`),
		optional("require", setOf(oneOf(Upper, Lower, Digit, Symbol)), func(p *Password) *[]Class { return &p.Require },
			"The classes that must each occur at least once: 'upper', 'lower', 'digit' and 'symbol'. A symbol is anything but ASCII's letters and digits."),
	}
}

func alphabet() shape[string] {
	names := []string{"alphanum", "alphanum+symbols", "hex", "base64url"}
	alphabets := []string{alphanum, alphanum + "!@#$%^&*-_=+", "0123456789abcdef", alphanum + "-_"}
	s := parsed(func(name string, into *string) error {
		if i := slices.Index(names, name); i >= 0 {
			*into = alphabets[i]
			return nil
		}
		listed, ok := strings.CutPrefix(name, customPrefix)
		switch {
		case !ok:
			return errors.New("unknown value; " + suggest(name, slices.Concat(names, []string{customPrefix + "…"})))
		case listed == "":
			return errors.New("the alphabet is empty; list its characters, as in custom:abc123")
		}
		*into = string(distinct([]rune(listed))) // a repeat would make a character more likely
		return nil
	})
	s.describe = func(defs definitions) *schema {
		custom := &schema{Type: []string{"string"}, Pattern: "^" + customPrefix}
		return &schema{AnyOf: []*schema{oneOf(names...).describe(defs), custom}}
	}
	return s
}

// finish applies the defaults and makes sure that p can be satisfied.
func (p *Password) finish(v value, defaultLength int) {
	p.Length, p.Alphabet = cmp.Or(p.Length, defaultLength), cmp.Or(p.Alphabet, alphanum)
	slices.Sort(p.Require)
	for _, class := range p.Require {
		if !p.hasClass(class) {
			v.peek("require").errorf("the alphabet has no character of the class %s; change chars, or don't require it", class)
		}
	}
	if len(p.Require) > p.Length {
		v.peek("length").errorf("too short to hold the %d required classes; make it longer or require fewer", len(p.Require))
	}
}

func (p *Password) hasClass(class Class) bool {
	return strings.ContainsFunc(p.Alphabet, func(r rune) bool { return ClassOf(r) == class })
}
