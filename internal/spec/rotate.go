package spec

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const rotateDoc = `A mapping of 'KEY: token'. A token that the store has never seen, the first one too, mints that key
anew, once. So a rotation is a commit that can be reviewed. The key must be one that this generator
mints, or either file of its 'cert'.

The token selects the value. A branch without the token, or a revert, still gets the earlier value
and a warning that a newer one exists. If the earlier value was purged, that is an error. Other
packages and 'mintage store get' see the newest value.

A token is any text, a date or a plain whole number. Other numbers, such as 1.10 and 007, need
quotes.`

// rotation is a token that every host spells alike. kustomize rewrites unquoted
// dates and numbers, and a token spelled anew would mint a new password.
func rotation() shape[Rotation] {
	token := text(notEmpty).then(func(v value, token *string) {
		if n, err := strconv.Atoi(*token); v.isNumber() && (err != nil || strconv.Itoa(n) != *token) {
			v.errorf("kustomize may spell this number differently, which would count as a new token and rotate the value; put it in quotes")
		}
		*token = normalDate(*token)
	})
	return within(expanded(token), func(r *Rotation) *string { return &r.Token })
}

// normalDate returns one spelling for all of a date's, and other text as it is.
func normalDate(s string) string {
	var date time.Time
	if n := (yaml.Node{Kind: yaml.ScalarNode, Value: s}); n.ShortTag() != "!!timestamp" || n.Decode(&date) != nil {
		return s
	}
	return strings.TrimSuffix(date.Format(time.RFC3339Nano), "T00:00:00Z")
}

// checkRotations makes sure that each token has something to mint anew.
func (g *Generator) checkRotations(d *decoder) {
	if len(g.Rotate) == 0 {
		return
	}
	var mintable []string
	entryOf, rotated := map[string]Source{}, map[Source]bool{}
	for _, source := range g.All() {
		for _, key := range source.Footprint().Rotates {
			mintable, entryOf[key] = append(mintable, key), source
		}
	}
	for _, r := range g.Rotate {
		switch source := entryOf[r.Key]; {
		case source == nil && slices.ContainsFunc(g.Supplied, func(s Supplied) bool { return s.Key == r.Key }):
			d.errorAt(r.At, "nothing can mint a supplied value; remove the token, and give the new value with `mintage store set NAME KEY`")
		case len(mintable) == 0:
			d.errorAt(r.At, "this generator mints nothing; put the token on the generator that mints the key")
		case source == nil:
			d.errorAt(r.At, "this generator mints no such key; %s", suggestKey(r.Key, mintable))
		case rotated[source]:
			d.errorAt(r.At, "a certificate and its key rotate together; keep one of their tokens")
		default:
			rotated[source] = true
		}
	}
}

// fewKeys is how many of a user's own keys are worth searching and listing.
const fewKeys = 20

func suggestKey(key string, known []string) string {
	if len(known) > fewKeys {
		return "check its spelling"
	}
	return suggest(key, known)
}
