// Package mint makes and reads secret material: passwords, keys and
// certificates. It keeps nothing, and no error holds any of the material.
package mint

import (
	"bufio"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"

	"mintage.dev/mintage/internal/spec"
)

// Password returns one of all the strings that satisfy p, each as likely as any
// other.
//
// Drawing until every required class is there would do that, but takes for ever
// when a class is rare in the alphabet. So a character of each rare class is
// planted. That favours a string with k of that class k times, which keeping it
// only one time in k undoes exactly.
func Password(random io.Reader, p spec.Password) ([]byte, error) {
	alphabet := []rune(p.Alphabet)
	var rare [][]rune
	for _, class := range p.Require {
		if members := inClasses(alphabet, class); len(members)*p.Length < len(alphabet) {
			rare = append(rare, members)
		}
	}
	d := dice{source: bufio.NewReaderSize(random, 64)}
	for d.err == nil {
		password := make([]rune, 0, p.Length)
		for range p.Length - len(rare) {
			password = append(password, d.pick(alphabet))
		}
		for _, members := range rare {
			password = slices.Insert(password, d.roll(len(password)+1), d.pick(members))
		}
		favour := 1
		for _, members := range rare {
			favour *= len(inClasses(password, spec.ClassOf(members[0])))
		}
		if len(MissingClasses(string(password), p.Require)) == 0 && d.roll(favour) == 0 && d.err == nil {
			return []byte(string(password)), nil
		}
	}
	return nil, noRandomness(d.err)
}

// Username is like Password, but starts with a letter.
func Username(random io.Reader, p spec.Password) ([]byte, error) {
	letters := inClasses([]rune(p.Alphabet), spec.Upper, spec.Lower)
	if len(p.Require) == p.Length {
		letters = inClasses(letters, p.Require...)
	}
	if len(letters) == 0 {
		return nil, errors.New("a username starts with a letter, for which chars, length and require leave no room; change one of them")
	}
	first, err := Password(random, spec.Password{Length: 1, Alphabet: string(letters)})
	if err != nil {
		return nil, err
	}
	p.Length--
	p.Require = MissingClasses(string(first), p.Require)
	rest, err := Password(random, p)
	return append(first, rest...), err
}

// MissingClasses returns the classes that have no character in a password.
func MissingClasses(password string, classes []spec.Class) []spec.Class {
	return slices.DeleteFunc(slices.Clone(classes), func(class spec.Class) bool {
		return len(inClasses([]rune(password), class)) > 0
	})
}

func inClasses(characters []rune, classes ...spec.Class) []rune {
	return slices.DeleteFunc(slices.Clone(characters), func(r rune) bool {
		return !slices.Contains(classes, spec.ClassOf(r))
	})
}

// dice rolls fair numbers, and zeros once its source has failed.
type dice struct {
	source io.Reader
	err    error
}

func (d *dice) roll(sides int) int {
	n, err := rand.Int(d.source, big.NewInt(int64(sides)))
	if err != nil {
		d.err = err
		return 0
	}
	return int(n.Int64())
}

func (d *dice) pick(characters []rune) rune { return characters[d.roll(len(characters))] }

// Bytes returns count random bytes in an encoding.
func Bytes(random io.Reader, count int, encoding string) ([]byte, error) {
	raw := make([]byte, count)
	if _, err := io.ReadFull(random, raw); err != nil {
		return nil, noRandomness(err)
	}
	return Encode(raw, encoding), nil
}

// UUID returns a random UUID, of version 4.
func UUID(random io.Reader) ([]byte, error) {
	id, err := Bytes(random, 16, spec.Raw)
	if err != nil {
		return nil, err
	}
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return fmt.Appendf(nil, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]), nil
}

// Encode returns raw in one of the config's encodings, or as it is for none.
func Encode(raw []byte, encoding string) []byte {
	switch encoding {
	case spec.Base64:
		return base64.StdEncoding.AppendEncode(nil, raw)
	case spec.Base64URL:
		return base64.URLEncoding.AppendEncode(nil, raw)
	case spec.Base64Unpadded:
		return base64.RawStdEncoding.AppendEncode(nil, raw)
	case spec.Base64URLUnpadded:
		return base64.RawURLEncoding.AppendEncode(nil, raw)
	case spec.Hex:
		return hex.AppendEncode(nil, raw)
	default:
		return raw
	}
}

func noRandomness(err error) error {
	return fmt.Errorf("the system gave no random bytes: %w", err)
}
