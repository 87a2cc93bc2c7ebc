package generators

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/store"
)

// token returns the rotate token that names any of the entry's keys, or "".
func (t *task) token() string {
	for _, rotation := range t.owner.Rotate {
		if slices.Contains(t.Rotates, rotation.Key) {
			return rotation.Token
		}
	}
	return ""
}

// obtainAll asks the store for values under the entry's token and the run's mode.
func (t *task) obtainAll(request store.Request) ([]store.Value, error) {
	request.Token = t.token()
	refused := t.Frozen && request.Mint != nil
	if refused {
		request.Mint = nil
	}
	values, err := t.Store.Obtain(request)
	if missing, ok := errors.AsType[store.MissingError](err); ok && refused {
		return nil, t.errFrozen(missing.Cause, request.IDs...)
	}
	if err == nil && values[0].Outdated {
		t.warnOfNewer(values[0].LatestToken)
	}
	return values, err
}

func (t *task) warnOfNewer(latestToken string) {
	why := "which was made from a newer input. This config keeps the earlier value until that input has its latest rotate token"
	if latestToken != "" && latestToken != t.token() {
		why = fmt.Sprintf("for the rotate token %q. This config keeps the earlier value; to use the newer one, write `rotate: {%s: %[1]q}`", latestToken, t.Key())
	}
	t.warnf("the store has a newer value of %s, %s", t.id(t.Key()), why)
}

// obtain is obtainAll for one key of the task's own Secret. With no mint
// function, a value that isn't stored is store.ErrMissing.
func (t *task) obtain(key string, request store.Request, mint func() ([]byte, error)) (store.Value, error) {
	request.IDs = []store.ID{t.id(key)}
	if mint != nil {
		request.Mint = func() ([][]byte, error) {
			minted, err := mint()
			return [][]byte{minted}, err
		}
	}
	values, err := t.obtainAll(request)
	if err != nil {
		return store.Value{}, err
	}
	return values[0], nil
}

// renew replaces a value that obtain returned, as a rotation would.
func (t *task) renew(stale store.Value, request store.Request, mint func() ([]byte, error)) (store.Value, error) {
	if stale.Outdated {
		return stale, fmt.Errorf("%s must be made again, but this config selects an earlier value of it; give %s a new token under rotate", stale.ID, t.Key())
	}
	request.Renew, request.ForInputs = true, stale.InputsChanged && !stale.RecipeChanged
	return t.obtain(stale.ID.Key, request, mint)
}

// update stores a value that is read anew on every run. A frozen run uses it
// and leaves the store alone.
func (t *task) update(key, source string, bytes []byte) (store.Value, error) {
	if t.Frozen {
		return store.Value{Bytes: bytes}, nil
	}
	return t.Store.Update(t.id(key), source, bytes)
}

// blocked returns the error of a task that lacks one of its inputs. A frozen
// run lists every missing value, so it also names the task's own.
func (t *task) blocked(err error) error {
	if own := t.id(t.Gives[0].StoredAs); t.Frozen && errors.Is(err, errReported) && !t.Store.Holds(own, t.token()) && t.Store.Err() == nil {
		return t.errFrozen(store.CauseNew, own)
	}
	return err
}

func (t *task) errFrozen(cause store.Cause, ids ...store.ID) error {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.String()
	}
	advice := "check that this is the right store, and then run " + t.Store.Hints().Mint()
	switch cause {
	case store.CauseToken:
		advice = fmt.Sprintf("its rotate token %q is new to the store, so minting replaces the value in use; if that is meant, run %s", t.token(), t.Store.Hints().Mint())
	case store.CauseRotated:
		advice = "it was rotated; run " + t.Store.Hints().Mint()
	case store.CauseInput:
		advice = "a value that it is made from has changed; run " + t.Store.Hints().Mint()
	case store.CauseDeleted:
		advice = "its file is gone from the store; restore that, or for a new value run " + t.Store.Hints().Mint()
	}
	return fmt.Errorf("%s would have to be minted, and the run is frozen; %s", strings.Join(names, " and "), advice)
}

// drifted warns that a stored value stays although its spec asks for another.
// The reason completes a sentence about the value.
func (t *task) drifted(id store.ID, reason string) {
	t.warnf("the stored value of %s %s, and stays as it is; to mint it anew, %s", id, reason, t.howToRotate(id))
}

// suspect is drifted for a mismatch that damage to the value's file would explain.
func (t *task) suspect(v store.Value, reason string) error {
	if t.WarningsHidden && v.Edited {
		return fmt.Errorf("the stored value of %s %s, so its file may be damaged; restore the file, make the config match it, or %s to mint it anew",
			v.ID, reason, t.howToRotate(v.ID))
	}
	t.drifted(v.ID, reason)
	return nil
}

// damaged is the error for a stored value that can't be used.
func (t *task) damaged(id store.ID, reason error) error {
	return fmt.Errorf("the stored value of %s %w; restore its file, or run %s to mint it anew", id, reason, t.Store.Hints().Entry("rotate", id))
}

func (t *task) howToRotate(id store.ID) string {
	if t.owner.Lok8s {
		return "run " + t.Store.Hints().Entry("rotate", id)
	}
	return fmt.Sprintf("give %s a new token under rotate, or run %s", t.Key(), t.Store.Hints().Entry("rotate", id))
}
