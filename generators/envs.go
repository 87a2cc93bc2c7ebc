package generators

import (
	"errors"
	"fmt"
	"strings"

	"mintage.dev/mintage/internal/dotenv"
	"mintage.dev/mintage/internal/sops"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/text"
)

func init() { implement(envsEntry) }

func envsEntry(f *spec.EnvFile) entry {
	resolve := func(t *task) error {
		data, err := t.read(f.Path)
		if err != nil {
			return err
		}
		assignments, err := readAssignments(t, data)
		if err != nil {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
		for _, line := range dotenv.WrappedLines(assignments) {
			t.warnf("%s: line %d is read as a key, but looks like the rest of the base64 above it; join the two lines, or put a blank line between them", f.Path, line)
		}
		for _, a := range assignments {
			if a.KeepsBackslash {
				t.warnf("%s: the value on line %d keeps a backslash that a shell would drop; put the value in single quotes, with the backslash only if it belongs there", f.Path, a.Line)
			}
			t.emit(a.Key, plain([]byte(a.Value)))
		}
		return nil
	}
	return entry{outside: true, resolve: resolve, outline: resolve}
}

// readAssignments opens the file first, if it is encrypted.
func readAssignments(t *task, data []byte) ([]dotenv.Entry, error) {
	file, err := sops.Parse(t.Path, data)
	switch {
	case file == nil && err == nil, t.owner.PassesEncrypted():
		return parseEnvFile(t, data)
	case err != nil && !t.owner.Decrypts():
		t.warnf("%s: %v. If ciphertext is what you want, set decrypt: false", t.Path, err)
		return parseEnvFile(t, data)
	case err != nil:
		return nil, err
	case !t.owner.Decrypts():
		return nil, fmt.Errorf("it is encrypted with SOPS, so its values would be ciphertext; %s", t.decryptAdvice())
	case file.Format == sops.INI:
		return nil, errors.New("it is an INI file, not a list of variables; put it under files")
	}
	if t.KeysOnly && file.Format != sops.Binary {
		data = file.Outline()
	} else if data, err = t.open(file); err != nil {
		return nil, err
	}
	if file.Format == sops.YAML || file.Format == sops.JSON {
		return sops.Pairs(data)
	}
	return parseEnvFile(t, data)
}

func parseEnvFile(t *task, data []byte) ([]dotenv.Entry, error) {
	content, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	if t.owner.EnvFormat == spec.EnvFormatRaw {
		return dotenv.ParseRaw(content)
	}
	assignments, err := dotenv.Parse(content)
	if err != nil || t.owner.EnvFormat == spec.EnvFormatDotenv {
		return assignments, err
	}
	if keys := dotenv.DifferentWhenRaw(content, assignments); len(keys) > 0 {
		t.warnf("%s: kustomize would give %s another value, as it keeps quotes, spaces and comments; set envFormat to dotenv to keep Mintage's values, or to raw to get kustomize's",
			t.Path, strings.Join(keys, ", "))
	}
	return assignments, nil
}
