package link

import (
	"maps"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/refs"
)

// checksumPrefix starts the annotations by which charts roll their Pods.
const checksumPrefix = "checksum/"

// IsChecksum reports whether an annotation of a pod template gives way to Mintage's
// own hashes once its Pods use a pinned Secret.
func IsChecksum(key string) bool { return strings.HasPrefix(key, checksumPrefix) }

// markRestarts puts the hash of plain-named objects in the pod templates that use
// them, so that those still roll, and drops the hashes that no longer apply.
func (r rewriter) markRestarts(u *user) {
	for _, template := range u.found.Templates {
		due := map[string]string{}
		for _, o := range r.rolledBy(u, template) {
			hash := o.Hash
			if hash == "" {
				hash = naming.ContentOf(o.Item.Doc).Hash()
			}
			due[naming.Restart(o.Kind, o.Name, hash).Key] = hash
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

// rolledBy returns the objects whose hashes a pod template is to hold. A chart's
// checksums cover what it drew, not what is pinned. So it removes those, and then
// answers with all that the Pods use.
func (r rewriter) rolledBy(u *user, template refs.Template) (objects []*lineage.Named) {
	var pinned []*lineage.Named
	for _, use := range u.uses {
		o := use.object
		if !template.Is(use.template) {
			continue
		}
		if !o.Hashed && o.Item.Annotation(build.RestartOnChange) == "true" {
			objects = append(objects, o)
		}
		if o.Item.Annotation(build.Pinned) == "true" {
			pinned = append(pinned, o)
		}
	}
	if len(pinned) == 0 {
		return objects
	}

	rolls := len(objects) > 0
	for key := range template.Annotations(u.Doc) {
		if IsChecksum(key) {
			template.RemoveAnnotation(u.Doc, key)
		}
		rolls = rolls || IsChecksum(key) || naming.IsRestart(key) // an earlier run has replaced them
	}
	if !rolls {
		return nil
	}
	for _, ref := range u.found.Refs {
		if at := u.addressOf(ref); template.Holds(ref) {
			hasPlainName := func(o *lineage.Named) bool { return o.InOutput() && !o.Hashed }
			objects = append(objects, input.Filter(r.narrow(r.catalog.Lookup(at), u, at), hasPlainName)...)
		}
	}
	return append(objects, pinned...)
}
