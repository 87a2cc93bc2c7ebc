package link

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
)

const plainNameAdvice = "give it a plain name with disableNameSuffixHash"

// warnOfSuspects names the fields that may be references which the table lacks.
func (r rewriter) warnOfSuspects(u *user) {
	for _, ref := range u.found.Suspects {
		// A placeholder has made the hashed name, and keeps it current.
		if _, _, isHashed := naming.Split(ref.Name); u.spotAt[ref.Path()] != nil && (isHashed || !ref.NoRow) {
			continue
		}
		o := r.missedBy(u, ref)
		if o == nil {
			continue
		}
		advice := fmt.Sprintf("add to the config: references: [{group: %s, kind: %s, path: %q, target: %s}]",
			cmp.Or(u.Group(), "core"), u.Kind, ref.RowPath(), ref.Kind)
		if ref.NoRow && u.Namespace != "" && o.Address() != u.nearby(o.Kind, o.Plain) {
			advice = plainNameAdvice // A placeholder stays within its namespace.
		} else if ref.NoRow {
			advice = fmt.Sprintf("write %s%s/%s) in place of the name", placeholderStart, strings.ToLower(o.Kind), o.Plain)
		}
		r.log.Warnf(u.AtField(ref.Path()),
			"this looks like a reference to the generated %s, but is not in the table of fields that Mintage knows, so it is not rewritten; if it is one, %s", o, advice)
	}
}

// warnOfValues names the suspects in the Helm values that a resource takes from
// a ConfigMap or Secret. Mintage never edits data.
func (r rewriter) warnOfValues(u *user, ref refs.Ref) {
	for _, source := range r.narrow(r.catalog.Lookup(u.addressOf(ref)), u, u.addressOf(ref)) {
		if !source.InOutput() {
			continue
		}
		for _, key := range ref.Keys {
			for _, suspect := range refs.SuspectsIn(textOf(source, key.Name)) {
				o := r.missedBy(u, suspect)
				if o == nil {
					continue
				}
				field := "a field" // Even its path is a part of a Secret's value.
				if source.Kind == naming.ConfigMap {
					field = suspect.Path()
				}
				r.log.Warnf(u.AtField(ref.Path()), "in the key %s of %s, %s looks like a reference to the generated %s, but data is never rewritten; "+
					"if it is one, move it to this resource's own values, or %s", key.Name, source, field, o, plainNameAdvice)
			}
		}
	}
}

func textOf(o *lineage.Named, key string) string {
	text := node.Text(o.Item.Doc, "data", key)
	if o.Kind == naming.Secret {
		decoded, _ := base64.StdEncoding.DecodeString(text) // Sealed data gives nothing to search.
		text = cmp.Or(node.Text(o.Item.Doc, "stringData", key), string(decoded))
	}
	return text
}

// missedBy returns the generated object that a suspect would name, unless it has
// that object's final name already.
func (r rewriter) missedBy(u *user, suspect refs.Ref) *lineage.Named {
	at := u.addressOf(suspect)
	candidates := r.catalog.Lookup(at)
	if len(candidates) == 0 {
		candidates = r.catalog.Lookup(at.Anywhere())
	}
	i := slices.IndexFunc(candidates, (*lineage.Named).IsGenerated)
	if i < 0 || slices.ContainsFunc(candidates, func(o *lineage.Named) bool { return o.Name == suspect.Name || o.Fate == lineage.Kept }) {
		return nil
	}
	return candidates[i]
}
