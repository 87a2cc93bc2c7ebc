package store

import (
	"bytes"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/store/folder"
	"mintage.dev/mintage/internal/system"
)

// Whatever a record holds, nothing panics, and the value's file stays the truth.
func FuzzRecord(f *testing.F) {
	const id = `"name":"db","namespace":"shop","key":"password"`
	for _, seed := range []string{
		``, `null`, `{}`, `{` + id + `}`, `{` + id + `,"earlier":[null]}`,
		`{` + id + `,"value":{"serial":"../../x"}}`,
		`{` + id + `,"value":{"serial":"a","recipe":"AA==","group":["x"],"inputs":[{` + id + `,"serial":"b"}]}}`,
		`{` + id + `,"value":{"serial":"a","token":"1"},"earlier":[{"serial":"b","reason":"set","retired":"2026-01-02T03:04:05Z"}]}`,
		`{` + id + `,"earlier":[{"serial":"found","reason":"input","erased":true}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if r, err := parseRecord([]byte(content)); err == nil {
			again, err := parseRecord(encode(r))
			if err != nil || !bytes.Equal(encode(again), encode(r)) {
				t.Fatalf("the record doesn't survive being written: %v", err)
			}
		}
		doc := NewResource()
		check(t, resourceFiles{doc: doc, files: map[string][]byte{}}.Commit(ctx, "", folder.Changes{valueFile(password): []byte("truth")}))
		node.SetText(doc, content, recordsField, recordFile(valueFile(password)))
		tx, err := InPackage(doc, Package{}, Options{Sys: system.Real()}).lock(ctx)
		if err != nil {
			return
		}
		_ = tx.edit(func(ed *Editor) error {
			if v, err := tx.Get(password); err == nil {
				equal(t, "value", string(v.Bytes), "truth")
			}
			_, _ = ed.List()
			_, _ = obtainStack(tx, "")
			_, _ = ed.Restore(password)
			_, _ = ed.Rotate(password)
			_, _ = ed.Move(password, tlsKey, false)
			_, _ = ed.Purge(nil)
			for name := range tx.files.changes {
				equal(t, name+" leads out", strings.Contains(name, "/../"), false)
			}
			return nil
		})
	})
}
