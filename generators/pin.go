package generators

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"

	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// Draw is the Secret that a generator merges onto, as the input has it in this run.
type Draw struct {
	// Name and Namespace are those that it will have in a cluster. The namespace is
	// empty if the run doesn't know it.
	Name, Namespace string
	Values          map[string][]byte
}

const pinSource = "pin"

func init() { implement(pinEntry) }

func pinEntry(*spec.Pin) entry {
	return entry{minted: true, resolve: single(func(t *task) (value, error) {
		request := store.Request{Source: pinSource}
		pinned, err := t.obtain(t.Key(), request, nil)
		if missing, ok := errors.AsType[store.MissingError](err); ok {
			isRotation := missing.Cause == store.CauseToken || missing.Cause == store.CauseRotated
			if !isRotation && !t.MayPin {
				return value{}, t.errNotPinned()
			}
			pinned, err = t.obtain(t.Key(), request, func() ([]byte, error) { return t.takeDraw(isRotation) })
		}
		if err == nil {
			err = t.checkPair(pinned.Bytes)
		}
		return valueOf(pinned), err
	})}
}

// errNotPinned keeps a render or a scheduled rotation from taking a first value, since
// neither can know whether a release already runs with another.
func (t *task) errNotPinned() error {
	mint := strings.Replace(t.Store.Hints().Mint(), " --due", "", 1)
	return fmt.Errorf("%s is pinned, and the store has no value for it; %s; for a new release, store the value that the chart has just drawn with %s",
		t.id(t.Key()), t.importFirst(), mint)
}

func (t *task) importFirst() string {
	id, live := t.id("").Normal(), t.owner.Draw
	get := []string{"kubectl", "get", "secret", cmp.Or(live.Name, id.Name), "-n", cmp.Or(live.Namespace, "NAMESPACE"), "-o", "yaml"}
	command := strings.Trim(t.Store.Hints().Command("import", "-", "--as", id.Name+"/"+id.Namespace), "`")
	return fmt.Sprintf("if the release is already live, import its values first, since a fresh draw would replace the one in use: `%s | %s`",
		shell.Join(get...), command)
}

// takeDraw returns the input's value, to be stored.
func (t *task) takeDraw(isRotation bool) ([]byte, error) {
	id, draw := t.id(t.Key()), t.owner.Draw
	drawn := draw.Values[t.Key()]
	switch {
	case draw.Values == nil:
		return nil, fmt.Errorf(`%s has no value to take, since the input has no such Secret; check the name, `+
			`and under kustomize list this config under "transformers:"`, id)
	case len(drawn) == 0:
		return nil, fmt.Errorf("%s has no value to take, since the input's Secret lacks that key or leaves it empty; check its spelling", id)
	case bytes.HasPrefix(drawn, []byte("{{")) && bytes.HasSuffix(drawn, []byte("}}")):
		return nil, fmt.Errorf(`%s has no value to take, since the input holds the chart's template and not what it draws; `+
			`run "helm template RELEASE CHART | mintage mint - --config FILE --yes"`, id)
	case isRotation:
		for _, read := range []func(store.ID) (store.Value, error){t.Store.Get, t.Store.Previous} {
			if old, err := read(id); err == nil && bytes.Equal(old.Bytes, drawn) {
				return nil, fmt.Errorf("%s is to be rotated, but the input has the same bytes as before; render the chart anew without a cluster, "+
					`as "helm template" does, or give a value with %s`, id, t.Store.Hints().Entry("set", id))
			}
		}
		return drawn, nil
	}
	live := store.ID{Name: draw.Name, Namespace: draw.Namespace, Key: t.Key()}
	if live.Normal() != id.Normal() && t.Store.Known(live) {
		return nil, fmt.Errorf("the store has %s, which looks like the value in use, but this generator reads %s; %s", live, id, t.importFirst())
	}
	// The run may not know the release's namespace, under which a plain import stores its values.
	if id.Namespace == "" {
		if other, ok := t.Store.GivenElsewhere(id); ok {
			return nil, fmt.Errorf("the store has %s, which looks like the value in use, but this generator reads %s; "+
				"write the release's namespace into the generator; otherwise, %s", other, id, t.importFirst())
		}
	}
	t.owner.resolver.log.Infof(t.owner.At, "this pins what the input has now; %s", t.importFirst())
	return drawn, nil
}

// checkPair refuses a pinned certificate or key that doesn't go with the other
// half of its pair, as when only one of them is pinned or rotated.
func (t *task) checkPair(pinned []byte) error {
	stem := strings.TrimSuffix(strings.TrimSuffix(t.Key(), ".crt"), ".key")
	certName, keyName, drawn := stem+".crt", stem+".key", t.owner.Draw.Values
	if _, err := tls.X509KeyPair(drawn[certName], drawn[keyName]); err != nil || stem == t.Key() {
		return nil //nolint:nilerr // they are no pair
	}
	switch {
	case t.owner.byKey[certName] == nil || t.owner.byKey[keyName] == nil:
		return fmt.Errorf("%s and %s are a pair, and only one of them is pinned; pin both", certName, keyName)
	case t.Key() == keyName:
		return nil // the certificate's entry checks both
	}
	key, err := t.owner.lookup(keyName)
	if err != nil {
		return err
	}
	if _, err := tls.X509KeyPair(pinned, key.Bytes); err != nil {
		return fmt.Errorf("%s would not match %s; rotate or import both together", certName, keyName)
	}
	return nil
}
