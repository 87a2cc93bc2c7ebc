package spec

import (
	"errors"
	"strings"

	k8slabels "k8s.io/apimachinery/pkg/labels"
)

// parseSelector reads kubectl's label selector syntax.
func parseSelector(source string) (k8slabels.Selector, error) {
	selector, err := k8slabels.Parse(source)
	switch {
	case err != nil, strings.Contains(source, "\x00"): // Kubernetes ignores all that follows a NUL.
		return nil, errors.New("not a label selector; write terms such as team, !team, team=shop, team!=shop or team in (shop,blog), with commas between them")
	case selector.Empty():
		return nil, errors.New("the selector is empty; to pick every namespace, write kubernetes.io/metadata.name")
	}
	return selector, nil
}

// Matches reports whether the selector picks a namespace with these labels.
// Without a selector it picks none.
func (d *Distribute) Matches(set map[string]string) bool {
	selector, err := parseSelector(d.Selector)
	return err == nil && selector.Matches(k8slabels.Set(set))
}
