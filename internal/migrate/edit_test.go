package migrate

import (
	"os"
	"path/filepath"
	"testing"

	"mintage.dev/mintage/internal/node"
)

func TestAnEditKeepsTheRestOfTheFile(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"CRLF and a byte order mark": {
			"\ufeffresources:\r\n  - a.yaml # mine\r\n  - db.yaml\r\nsecretGenerator: [{name: a}]\r\nnamespace: x\r\n",
			"\ufeffresources:\r\n  - a.yaml # mine\r\ngenerators: [mintage.yaml]\r\nnamespace: x\r\n",
		},
		"a new field after a removed entry": {
			"resources:\n- a.yaml\n- db.yaml\n",
			"resources:\n- a.yaml\ngenerators:\n- mintage.yaml\n",
		},
		"flow lists": {
			"---\nresources: [db.yaml, a.yaml]\ngenerators: [g.yaml]\nsecretGenerator: [{name: a}]\n",
			"---\nresources: [a.yaml]\ngenerators: [mintage.yaml, g.yaml]\n",
		},
		"JSON": {
			`{"resources": ["a.yaml", "db.yaml"], "secretGenerator": [{"name": "a"}]}`,
			`{"resources": ["a.yaml"], "generators": ["mintage.yaml"]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "kustomization.yaml")
			if err := os.WriteFile(file, []byte(c.before), 0o600); err != nil {
				t.Fatal(err)
			}
			e, err := newEditor(file)
			if err != nil {
				t.Fatal(err)
			}
			e.dropLists()
			e.remove(resourcesField, "db.yaml")
			e.insert(generatorsField, 0, node.String("mintage.yaml"))
			if got, err := e.content(); err != nil || string(got) != c.after {
				t.Errorf("got %q, %v\nwant %q", got, err, c.after)
			}
		})
	}
}
