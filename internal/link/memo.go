package link

import (
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// memoAnnotation holds a JSON list of memos.
const memoAnnotation = "mintage.dev/placeholders"

// memo remembers, in place, where a placeholder was. It holds nothing of the
// string around it, which may be secret. Packages keep these, so the fields are fixed.
type memo struct {
	Path   string `json:"path"`
	Offset int    `json:"offset"`
	Object string `json:"object"`
	Name   string `json:"name"`
}

func (u *user) remember(memos []memo, wanted bool) {
	if !wanted || len(memos) == 0 {
		u.RemoveAnnotation(memoAnnotation)
		return
	}
	slices.SortStableFunc(memos, func(a, b memo) int { return strings.Compare(a.Path, b.Path) })
	encoded, _ := json.Marshal(memos) // strings and numbers always encode.
	if u.Annotation(memoAnnotation) != string(encoded) {
		u.SetAnnotation(memoAnnotation, string(encoded))
		u.Field("metadata", "annotations", memoAnnotation).Style = yaml.SingleQuotedStyle
	}
}
