package store

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
)

// preview returns the changes of a render, and checks that they stay in memory.
func (f fixture) preview(token string) string {
	f.t.Helper()
	var failure error
	tx, err := At(f.Options).Preview(ctx, func(tx *Tx) { failure = second(obtainStack(tx, token)) })
	check(f.t, err)
	defer tx.Close()
	check(f.t, failure)
	wantError(f.t, tx.Commit(ctx), "preview")
	var lines []string
	for _, c := range tx.Changes() {
		lines = append(lines, fmt.Sprintf("%s %s %s", c.Key, c.Action, c.Reason))
	}
	return strings.Join(lines, ", ")
}

func TestPreviewSaysWhatWouldChangeAndWhy(t *testing.T) {
	eachForm(t, func(t *testing.T, f fixture) {
		equal(t, "first, with no identity", f.withEnv().preview(""), "tls.crt mint new, tls.key mint new, url mint new, password mint new")
		f.render("")
		equal(t, "second", f.preview(""), "")

		holder, err := At(f.Options).lock(ctx)
		check(t, err)
		before := f.files()
		equal(t, "new token", f.preview("1"), "url remake input, password remake token")
		equal(t, "same files", maps.Equal(before, f.files()), true)
		holder.Close()

		f.render("1")
		equal(t, "old token", f.preview(""), "url return token, password return token")
		f.command((*Editor).Rotate, tlsKey)
		equal(t, "rotated", f.preview("1"), "tls.crt remake rotated, tls.key remake rotated")
	})
}

func TestPreviewCreatesNoStore(t *testing.T) {
	f := newFixture(t)
	f.Root, f.Dir, f.Create = f.Dir, "", true
	f.preview("")
	left, _ := os.ReadDir(f.Root)
	equal(t, "files created", len(left), 0)
}
