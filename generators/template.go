package generators

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/pattern"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

func init() { implement(templateEntry) }

func templateEntry(s *spec.Template) entry {
	e := entry{resolve: func(t *task) error { return resolveTemplate(t, *s) }}
	e.minted = len(s.Passwd)+len(s.Keys)+len(s.Bytes) > 0 || slices.ContainsFunc(s.Env, func(v spec.Env) bool { return v.Passwd != nil })
	for _, key := range s.Keys {
		e.slow = append(e.slow, fieldOf(key))
	}
	return e
}

// composition is a template, and the fields that are known without minting.
type composition struct {
	spec.Template
	pattern *pattern.Pattern
	fields  map[string]string
	inputs  []store.Value
	// computed are the inputs that are no entry of the store, but may be made from some.
	computed []value
	// absent are the references that lead nowhere. A stored value can do
	// without them.
	absent []spec.SecretRef
}

func resolveTemplate(t *task, s spec.Template) error {
	c, err := gather(t, s)
	if err != nil {
		return t.blocked(err)
	}
	request := store.Request{Source: "template", Inputs: c.inputs, Recipe: recipeOf(s)}
	request.AllowEmpty = !t.minted && c.pattern.Fits(nil, c.fields)
	composed, err := t.obtain(s.Key, request, func() ([]byte, error) { return c.compose(t) })
	if err != nil {
		return err
	}
	switch {
	case composed.Minted:
	case c.followsInputs(composed) && !t.minted:
		composed, err = c.recompose(t, request, composed)
	case composed.RecipeChanged:
		t.drifted(composed.ID, "was made from another pattern or other fields")
	case len(c.absent) > 0:
		t.drifted(composed.ID, fmt.Sprintf("is composed from %s, which is neither a key of this run nor in the store", targetOf(c.absent[0])))
	case composed.InputsChanged:
		t.drifted(composed.ID, "was composed from a value that has changed since")
	case !c.pattern.Fits(composed.Bytes, c.fields):
		err = t.suspect(composed, "is not what the pattern and its fields give now")
	}
	if t.minted {
		c.computed = nil // a template with a random part doesn't follow them
	}
	t.emit(s.Key, valueOf(composed).madeFrom(c.computed...))
	return err
}

// followsInputs reports whether an input's value has changed, as opposed to the
// template: a reference that names another value is an edit of the template.
func (c *composition) followsInputs(stored store.Value) bool {
	allStored := !slices.ContainsFunc(c.inputs, func(in store.Value) bool { return in.ID.Key == "" })
	return stored.InputsChanged && !stored.OtherInputs && !stored.Outdated && len(c.absent) == 0 && (allStored || !stored.RecipeChanged)
}

// recompose brings a stored value up to date with its inputs. A frozen run uses the
// result and leaves the store alone, as it does for an input with update: true.
func (c *composition) recompose(t *task, request store.Request, stored store.Value) (store.Value, error) {
	composed, err := c.compose(t)
	if err != nil || t.Frozen {
		return store.Value{Bytes: composed}, err
	}
	return t.Store.Recompose(request, stored.ID, composed)
}

func gather(t *task, s spec.Template) (*composition, error) {
	parsed, err := pattern.Parse(s.Pattern)
	if err != nil {
		return nil, err
	}
	c := &composition{Template: s, pattern: parsed, fields: map[string]string{}}
	for _, l := range s.Literals {
		c.fields[l.Key] = l.Value
	}
	for _, e := range s.Env {
		if variable, set := t.Sys.LookupInput(e.Var); set {
			c.fields[e.Key] = variable
		}
	}
	// The store compares inputs in order, which must not be that of the config.
	byName := func(a, b spec.SecretRef) int { return cmp.Compare(a.Key, b.Key) }
	var failure error
	for _, ref := range slices.SortedFunc(slices.Values(s.SecretRef), byName) {
		switch v, err := t.follow(ref); {
		case err == nil:
			c.fields[ref.Key] = string(v.Bytes)
			c.inputs = append(c.inputs, v.origin)
			if v.origin.ID.Key == "" && len(v.Stored) > 0 {
				c.computed = append(c.computed, v)
			}
		case errors.Is(err, store.ErrMissing):
			c.absent = append(c.absent, ref)
		default:
			t.report(ref.At, err)
			failure = errReported
		}
	}
	return c, failure
}

// compose fills the remaining fields, and then the pattern.
func (c *composition) compose(t *task) ([]byte, error) {
	var failure error
	fill := func(field spec.Entry, bytes []byte, err error) {
		if c.fields[field.Key] = string(bytes); err != nil {
			t.report(field.At, err)
			failure = errReported
		}
	}
	for _, ref := range c.absent {
		fill(ref.Entry, nil, errNoTarget(ref))
	}
	for _, e := range c.Env {
		switch read := envReader(t, e); {
		case read != nil:
			variable, err := read()
			fill(e.Entry, variable, err)
		case e.Optional:
			fill(e.Entry, nil, nil)
		default:
			fill(e.Entry, nil, errUnset(t, e))
		}
	}
	for _, p := range c.Passwd {
		password, err := mint.Password(t.Sys.Rand, p.Password)
		fill(p.Entry, password, err)
	}
	for _, b := range c.Bytes {
		random, err := mint.Bytes(t.Sys.Rand, b.Count, b.Encoding)
		fill(b.Entry, random, err)
	}
	for _, k := range c.Keys {
		key, err := t.newKey(fieldOf(k))
		fill(k.Entry, key, err)
	}
	if failure != nil {
		return nil, failure
	}
	return c.pattern.Expand(c.fields)
}

// recipeOf returns what decides a template's value, apart from the values of
// variables and references. Stores keep a digest of it, so a change to this
// format would make every template warn.
func recipeOf(s spec.Template) []byte {
	var fields []string
	for _, l := range s.Literals {
		fields = append(fields, fmt.Sprintf("%s literal %x", l.Key, l.Value))
	}
	for _, p := range s.Passwd {
		alphabet := slices.Sorted(slices.Values([]rune(p.Alphabet)))
		fields = append(fields, fmt.Sprintf("%s passwd %d %x %s", p.Key, p.Length, string(alphabet), p.Require))
	}
	for _, b := range s.Bytes {
		fields = append(fields, fmt.Sprintf("%s bytes %d %s", b.Key, b.Count, b.Encoding))
	}
	for _, k := range s.Keys {
		fields = append(fields, fmt.Sprintf("%s key %s %d %s", k.Key, k.Algorithm+k.Curve, k.Bits, k.Encoding))
	}
	slices.Sort(fields)
	return fmt.Appendf(nil, "%x\n%s", s.Pattern, strings.Join(fields, "\n"))
}
