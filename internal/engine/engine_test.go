package engine_test

import (
	"fmt"
	"os"
	"testing"

	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/stagetest"
)

const stack = stagetest.Config + `secretGenerator: [{name: db, literals: [user=app], passwd: {password: 16}}]
---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {volumes: [{secret: {secretName: db}}]}}`

func TestOnlyCommitStores(t *testing.T) {
	for name, c := range map[string]struct{ preview, commit, wantStored bool }{
		"dropped":              {},
		"committed":            {commit: true, wantStored: true},
		"a preview":            {preview: true},
		"a preview, committed": {preview: true, commit: true},
	} {
		t.Run(name, func(t *testing.T) {
			var log report.Log
			j := stagetest.Job(t, host.PrintStream, stack)
			j.Store, j.Preview = t.TempDir(), c.preview
			plan := engine.Render(t.Context(), j, &log)
			if plan == nil {
				t.Fatal(log.Err())
			}
			defer plan.Close()

			if len(plan.Values) != 1 || plan.Values[0].String() != "db/default/password" {
				t.Errorf("got the values %v", plan.Values)
			}
			if o := plan.Objects[0]; fmt.Sprint(o.Resource, o.Keys, o.Age) != "Secret db [password] 0" {
				t.Errorf("got the object %+v", o)
			}
			if c.commit {
				if err := plan.Commit(t.Context()); (err != nil) != c.preview {
					t.Errorf("Commit returned %v", err)
				}
			}
			if _, err := os.Stat(j.Store + "/Secret.db.default.password"); (err == nil) != c.wantStored {
				t.Errorf("looking for the value gave %v", err)
			}
		})
	}
}
