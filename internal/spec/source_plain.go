package spec

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
)

// Literal is a value as written.
type Literal struct {
	Entry
	Value string `json:"value,omitempty"`
}

func (l *Literal) Footprint() Footprint { return l.unstored().following() }

// Files is an item of "files": a file, a folder or a glob. Its Key is "" unless
// it was written as key=path.
type Files struct {
	Entry
	Path string `json:"path,omitempty"`
}

func (f *Files) Footprint() Footprint {
	if f.Key == "" {
		return Footprint{At: f.At, Path: f.Path}
	}
	return f.unstored().withPath(f.Path)
}

// EnvFile is an item of "envs".
type EnvFile struct {
	Path string       `json:"path,omitempty"`
	At   report.Place `json:"-"`
}

func (e *EnvFile) Footprint() Footprint { return Footprint{At: e.At, Path: e.Path} }

// File is an entry of "file". Its path is relative and free of "..".
type File struct {
	Entry
	Path string `json:"path,omitempty"`
	// Passthrough says that the file is already in base64.
	Passthrough bool `json:"passthrough,omitempty"`
}

func (f *File) Footprint() Footprint { return f.unstored().withPath(f.Path) }

// B64 is a value that was written in base64.
type B64 struct {
	Entry
	Bytes []byte `json:"bytes,omitempty"` // decoded
}

func (b *B64) Footprint() Footprint { return b.unstored().following() }

// literal is text whose exact spelling matters.
func literal(check func(string) error) shape[string] {
	return text(check).then(func(v value, _ *string) { v.noteIfNumber() })
}

func (v value) noteIfNumber() {
	if v.isNumber() {
		v.unquotedNumbers = append(v.unquotedNumbers, v.at)
	}
}

const literalsDoc = `Values that are written in the config, as a mapping or as a list of 'KEY=value'. A value is the text
that you wrote, whatever type YAML sees in it, and null is an empty value. In a list, the first
equals sign ends the key, and a pair of quotes around the value is removed.

Quote text in which YAML sees syntax: a '#', '&', '*' or '!' at the start, a '#' after a space, or a
comma between braces. Under kustomize, also quote numbers, booleans and dates.`

func literals() shape[[]Literal] {
	written := orBlank(literal(anything)).then(func(v value, _ *string) {
		if v.isNull() && v.node.Anchor != "" && v.node.Value == "" {
			v.errorf("YAML takes text that starts with '&' for an anchor and drops it; put it in quotes")
		}
	})
	item := parsed(parseLiteral).then(func(v value, l *Literal) { l.At = v.at })
	mapping := uncut(entriesOf(within(written, func(l *Literal) *string { return &l.Value })))
	return either(isList, listOf(item), mapping).named("literals")
}

func parseLiteral(s string, l *Literal) error {
	key, value, ok := strings.Cut(s, "=")
	if !ok {
		return errors.New("there is no '='; write KEY=value")
	}
	if err := naming.CheckKey(key); err != nil {
		return err
	}
	if last := len(value) - 1; last > 0 && value[0] == value[last] && (value[0] == '"' || value[0] == '\'') {
		value = value[1:last]
	}
	l.Key, l.Value = key, value
	return nil
}

const filesDoc = `A list of files, folders and globs. Each file gives a key with its content, which is never altered.
A ConfigMap gets content that is not UTF-8 under binaryData.

  conf/app.ini             the key app.ini
  settings=conf/app.ini    the key settings
  conf                     each file directly in that folder, by its name
  conf/**/*.{ini,toml}     each match, by its base name

Paths start at the config's folder. A folder or a glob skips dot files, and must find at least one
file. '**' goes to any depth, but not through links to folders. Two files with the same base name
are an error.`

func filesItem() shape[Files] {
	return parsed(func(s string, f *Files) error {
		key, path, keyed := strings.Cut(s, "=")
		if !keyed {
			f.Path = s
			return checkPath(s)
		}
		if err := naming.CheckKey(key); err != nil {
			return err
		}
		f.Key, f.Path = key, path
		return checkPath(path)
	}).then(func(v value, f *Files) { f.At = v.at })
}

func envFile() shape[EnvFile] {
	return within(text(checkPath), func(e *EnvFile) *string { return &e.Path }).
		then(func(v value, e *EnvFile) { e.At = v.at })
}

// oldEnv is kustomize's "env: path", from before there was "envs".
func oldEnv() shape[Sources] {
	return within(envFile(), func(s *Sources) *EnvFile { return grow(&s.Envs) })
}

// orOldEnv lets a source's field also be that older spelling.
func orOldEnv(r row) row {
	r.shape = either(isScalar, oldEnv(), r.shape)
	return r
}

// checkPath keeps a file's content, pasted where its path belongs, from being
// shown later as the name of a missing file.
func checkPath(path string) error {
	switch {
	case path == "":
		return errors.New("the path is empty; name a file")
	case strings.ContainsAny(path, "\n\r\x00"):
		return errors.New("the path has a line break or a zero byte; name a file here, and put text under literals")
	}
	return nil
}

func checkLocalPath(path string) error {
	path = strings.ReplaceAll(path, `\`, "/")
	switch {
	case strings.HasPrefix(path, "/") || strings.Index(path, ":/") == 1:
		return errors.New("the path is absolute; write it relative to the config")
	case slices.Contains(strings.Split(path, "/"), ".."):
		return errors.New("the path has '..'; move the file beside or below the config, or use files")
	}
	return checkPath(path)
}

func file() shape[File] {
	const raw, passthrough = "raw", "passthrough"
	path := within(text(checkLocalPath), func(f *File) *string { return &f.Path })
	mode := converted(orBlank(oneOf(raw, passthrough)), func(mode string, f *File) { f.Passthrough = mode == passthrough })
	return either(isScalar, path, objectOf(
		required("path", path, whole[File], "The file's path from the config's folder. It can't be absolute or contain '..'."),
		optional("mode", mode, whole[File], "The default is 'raw'. With 'passthrough', the file already holds base64, which is checked."),
	)).named("file")
}

func b64() shape[B64] {
	encoded := literal(func(s string) error {
		_, err := DecodeBase64(s)
		return err
	})
	return converted(orBlank(encoded), func(s string, b *B64) { b.Bytes, _ = DecodeBase64(s) })
}

// DecodeBase64 reads the standard alphabet with its padding, and ignores white space.
func DecodeBase64(s string) ([]byte, error) {
	decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(s), ""))
	if err != nil {
		return nil, errors.New("the value is not base64; use the standard alphabet with its = padding, or put plain text under literals")
	}
	return decoded, nil
}
