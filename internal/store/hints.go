package store

import (
	"path/filepath"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/shell"
)

// Hints spells the commands that messages suggest, each in backticks.
type Hints struct{ store *Store }

// Hints returns the commands for this store.
func (s *Store) Hints() Hints { return Hints{s} }

// Hints returns the commands for the Tx's store.
func (tx *Tx) Hints() Hints { return tx.vol.store.Hints() }

// Hints returns the commands for the Editor's store.
func (ed *Editor) Hints() Hints { return ed.vol.store.Hints() }

// Command returns a store command. It names the store wherever the command would
// not find it by itself.
func (h Hints) Command(words ...string) string {
	return "`" + shell.Join(slices.Concat([]string{"mintage", "store"}, words, h.locationFlags())...) + "`"
}

func (h Hints) locationFlags() []string {
	o := h.store.options
	switch dir, chosenBy := Locate(o); {
	case o.Sys.InImage():
		return nil // its paths are not the user's
	case chosenBy != "" && h.store.pkg == nil:
		return []string{"--store", dir}
	case o.InUsersFolder && o.Sys.Abs(o.Root) == filepath.Clean(o.Sys.Dir):
		return nil
	default:
		return []string{"--root", o.Sys.Abs(o.Root)}
	}
}

// Entry returns a command that takes an entry, such as rotate or set.
func (h Hints) Entry(verb string, id ID) string {
	words := []string{verb, id.Name}
	if id.Key != "" {
		words = append(words, id.Key)
	}
	if id.Normal().Namespace != defaultNamespace {
		words = append(words, "-n", id.Namespace)
	}
	return h.Command(words...)
}

// RotateCA returns the command that begins to replace a CA.
func (h Hints) RotateCA(id ID, flags ...string) string {
	name := strings.TrimSuffix(secretOf(id), "/"+defaultNamespace)
	return h.Command(append([]string{"rotate-ca", name, "--step", string(StepTrust)}, flags...)...)
}

// Mint returns the command by which the user can mint what this run may not.
func (h Hints) Mint() string { return h.store.options.MintHint }

// initCommand returns the command that creates a store which the configs accept.
func initCommand(place string, o Options) string {
	words := []string{"mintage", "store", "init", place}
	if len(o.IDs) > 0 {
		words = append(words, "--id", o.IDs[0])
	}
	return shell.Join(words...)
}

// withRecipients returns a command that takes recipients, such as rekey.
func (h Hints) withRecipients(verb string, recipients []string) string {
	words := []string{verb}
	for _, recipient := range recipients {
		words = append(words, "--recipient", recipient)
	}
	return h.Command(words...)
}
