package store

import (
	"path/filepath"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/shell"
)

// Command returns a store command for a message, in backticks. It names the store
// wherever the command would not find it by itself.
func (s *Store) Command(words ...string) string {
	return "`" + shell.Join(slices.Concat([]string{"mintage", "store"}, words, s.locationFlags())...) + "`"
}

func (s *Store) locationFlags() []string {
	o := s.options
	switch dir, chosenBy := Locate(o); {
	case o.Sys.InImage():
		return nil // its paths are not the user's
	case chosenBy != "" && s.pkg == nil:
		return []string{"--store", dir}
	case o.InUsersFolder && o.Sys.Abs(o.Root) == filepath.Clean(o.Sys.Dir):
		return nil
	default:
		return []string{"--root", o.Sys.Abs(o.Root)}
	}
}

// Command is that of the Tx's store.
func (tx *Tx) Command(words ...string) string { return tx.vol.store.Command(words...) }

// EntryCommand returns a command that takes an entry, such as rotate or set.
func (s *Store) EntryCommand(verb string, id ID) string {
	words := []string{verb, id.Name, id.Key}
	if id.Normal().Namespace != defaultNamespace {
		words = append(words, "-n", id.Namespace)
	}
	if id.Key == "" {
		words = slices.Delete(words, 2, 3)
	}
	return s.Command(words...)
}

// EntryCommand is that of the Tx's store.
func (tx *Tx) EntryCommand(verb string, id ID) string { return tx.vol.store.EntryCommand(verb, id) }

// EntryCommand is that of the Editor's store.
func (ed *Editor) EntryCommand(verb string, id ID) string { return ed.vol.store.EntryCommand(verb, id) }

// rotateCACommand returns the command that begins to replace a CA.
func (s *Store) rotateCACommand(id ID, flags []string) string {
	name := strings.TrimSuffix(secretOf(id), "/"+defaultNamespace)
	return s.Command(append([]string{"rotate-ca", name, "--step", string(StepTrust)}, flags...)...)
}

// RotateCACommand returns the command that begins to replace a CA.
func (tx *Tx) RotateCACommand(id ID, flags ...string) string {
	return tx.vol.store.rotateCACommand(id, flags)
}

// RotateCACommand returns the command that begins to replace a CA.
func (ed *Editor) RotateCACommand(id ID) string { return ed.vol.store.rotateCACommand(id, nil) }

// recipientsCommand returns a command that takes recipients, such as rekey.
func (s *Store) recipientsCommand(verb string, recipients []string) string {
	words := []string{verb}
	for _, recipient := range recipients {
		words = append(words, "--recipient", recipient)
	}
	return s.Command(words...)
}

// MintHint returns the command by which the user can mint what this run may not.
func (tx *Tx) MintHint() string { return tx.vol.store.options.MintHint }
