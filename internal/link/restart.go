package link

import (
	"maps"
	"slices"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/refs"
)

// markRestarts puts the hash of plain-named objects in the pod templates that use
// them, so that those still roll, and drops the hashes that no longer apply.
func (u *user) markRestarts() {
	for _, template := range u.found.Templates {
		due := map[string]string{}
		for _, use := range u.uses {
			if o := use.object; !o.Hashed && o.Item.Annotation(build.RestartOnChange) == "true" && isIn(use.ref, template) {
				mark := naming.Restart(o.Kind, o.Name, o.Hash)
				due[mark.Key] = mark.Value
			}
		}
		for _, key := range slices.Sorted(maps.Keys(due)) {
			template.Annotate(u.Doc, key, due[key])
		}
		for key := range template.Annotations(u.Doc) {
			// Another run may have set the mark, for an object that this one doesn't see.
			if _, ok := due[key]; !ok && naming.IsRestart(key) && !u.restartsForStranger(key) {
				template.RemoveAnnotation(u.Doc, key)
			}
		}
	}
}

func (u *user) restartsForStranger(key string) bool {
	for at := range u.strangers {
		if naming.Restart(at.Kind, at.Name, "").Key == key {
			return true
		}
	}
	return false
}

func isIn(ref refs.Ref, template refs.Template) bool {
	own, ok := ref.Template()
	return ok && own.Path() == template.Path()
}
