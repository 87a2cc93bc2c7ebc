package lineage

import (
	"bytes"
	"path/filepath"
	"slices"
	"sync"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/store"
)

// History is what the guard asks the store. *store.Tx documents its methods.
type History interface {
	Known(id store.ID) bool
	NeverHeld(id store.ID, value []byte) bool
	Minted() []store.ID
	Hints() store.Hints
}

// Guard protects the values in a package's files from a store that has never held
// them, which is most likely the wrong store or an old copy. The zero value checks nothing.
type Guard struct {
	Store History
	// Folder is where a pipeline's package lies on disk, or "".
	Folder string
	// Home leads from the user's working directory to the package's files.
	Home string
}

// check reports the minted values of o that would replace unknown ones in previous.
func (g Guard) check(o *build.Object, previous *input.Resource, log *report.Log) {
	if g.Store == nil || o.Incomplete || previous.HoldsDummies() {
		return
	}
	keys := previous.Keys()
	content := sync.OnceValue(func() naming.Content { return naming.ContentOf(previous.Doc) })
	for _, m := range o.Makers {
		for _, value := range m.Values {
			if !value.Minted || len(value.Stored) == 0 || !keys[value.Key] {
				continue
			}
			switch id := value.Stored[0]; {
			case !g.Store.Known(id):
				log.Errorf(value.At, "%s holds a value for %s, but this store has never known one; use the store that made it, "+
					"adopt it with %s, or delete that file to mint anew", previous.File, value.Key, g.importCommand(m.Generator, previous))
			case previous.IsSealed(), !g.replacesUnheld(o, value, content()):
			case slices.ContainsFunc(g.Store.Minted(), func(minted store.ID) bool { return minted.Normal() == id.Normal() }):
				log.Errorf(value.At, "%s holds a value for %s that this store has never held, so the store may be out of date; use the newer one, "+
					"adopt the value with %s, or delete that file to mint anew", previous.File, value.Key, g.importCommand(m.Generator, previous, "--force"))
			default:
				// Only a warning, since a later step of a pipeline may have set the value.
				log.Warnf(value.At, "%s held a value for %s that this store has never held, and the store's value replaces it; "+
					"if the store is out of date, don't apply this, and render with the newer one", previous.File, value.Key)
			}
		}
	}
}

// replacesUnheld reports whether a stored value goes where the package has one
// that the store is sure not to have made.
func (g Guard) replacesUnheld(o *build.Object, value generators.Value, previous naming.Content) bool {
	now, _ := build.ValueOf(o.Content, value.Key)
	was, _ := build.ValueOf(previous, value.Key)
	id := value.Stored[0]
	return !bytes.Equal(now, was) && g.Store.NeverHeld(id, was) && !g.Store.NeverHeld(id, now)
}

// asLastWritten returns the base of a merge as the last render left it on disk. By
// now the pipeline of its own package has made it again, without the merge.
func (g Guard) asLastWritten(base *input.Resource) *input.Resource {
	if g.Folder == "" || base.Kind == naming.ConfigMap {
		return base
	}
	file := filepath.Join(g.Folder, filepath.FromSlash(base.File))
	items := manifest.Load(g.Folder, file, &report.Log{}).Items // the first render finds no file
	if len(items) != 1 {
		return base
	}
	return input.NewResource(items[0].YNode())
}

// importCommand returns the command after which a generator finds a Secret's
// values as its own, and mints nothing.
func (g Guard) importCommand(maker *input.Generator, secret *input.Resource, flags ...string) string {
	words := []string{"import", filepath.Join(g.Home, filepath.FromSlash(secret.File))}
	pipe := ""
	if secret.Kind == naming.SealedSecret { // only the cluster can open it
		pipe, words[1] = "kubectl get secret "+shell.Word(secret.Name)+" -n "+shell.Word(secret.Home())+" -o yaml | ", "-"
	}
	if namespace := input.Effective(maker.Namespace); namespace != input.Effective(secret.Namespace) {
		words = append(words, "-n", namespace)
	}
	keys := secret.Keys()
	for _, rotation := range maker.Rotate {
		if keys[rotation.Key] {
			words = append(words, "--token", rotation.Key+"="+rotation.Token)
		}
	}
	return pipe + g.Store.Hints().Command(append(words, flags...)...)
}
