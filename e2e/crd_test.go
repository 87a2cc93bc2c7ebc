package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/refs/crd"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/testenv"
)

// What becomes of a field that holds the plain name of a generated object.
const (
	rewritten = "rewritten"
	reported  = "reported"
	lookalike = "listed as a look-alike"
	output    = "listed as written by a controller"
	silent    = "left in silence"
)

const bothGenerators = `{apiVersion: mintage.dev/v1, kind: SecretGenerator, metadata: {name: login}, literals: {key: a}}
---
apiVersion: mintage.dev/v1
kind: ConfigMapGenerator
metadata: {name: login}
literals: {key: b}
`

// schemaField is one field of one kind, and a resource in which it says "login".
type schemaField struct {
	crd.Field
	kind   string
	sample *yaml.Node
}

func (f schemaField) String() string { return f.kind + " " + f.Path }

func schemaFields(t *testing.T, folder string) (references, others []schemaField) {
	t.Helper()
	var log report.Log
	pkg := manifest.Load(folder, folder, &log)
	if problems := append(log.Problems(), pkg.Broken...); len(problems) > 0 {
		t.Fatal(problems)
	}
	for _, item := range pkg.Items {
		d, ok := crd.Read(item.YNode())
		if !ok {
			continue
		}
		for _, f := range d.Fields {
			field := schemaField{f, d.Group + "/" + d.Kind, d.Sample(f, "login")}
			if f.Target == "" {
				others = append(others, field)
			} else {
				references = append(references, field)
			}
		}
	}
	if len(references) == 0 {
		t.Fatalf("%s has no CustomResourceDefinition with a reference", folder)
	}
	return references, others
}

// fates renders every field's sample in one run, and returns what became of each.
func fates(t *testing.T, fields []schemaField, config string) []string {
	t.Helper()
	var items []*yaml.RNode
	for i, f := range fields {
		node.SetText(f.sample, fmt.Sprint("field-", i), "metadata", "name")
		items = append(items, yaml.NewRNode(f.sample))
	}
	input := bytes.NewBufferString(config + "---\n")
	if err := manifest.Print(input, items); err != nil {
		t.Fatal(err)
	}
	got := testenv.NewWorkspace(t).WithStdin(input.String()).Try("mintage", "render", "-")
	if got.Code != 0 {
		t.Fatalf("status %d\n%.2000s", got.Code, got.Stderr)
	}

	printed, hashed, warned := map[string]string{}, map[string]string{}, map[string]bool{}
	nameLine := regexp.MustCompile(`(?m)^  name: (\S+)$`)
	for doc := range strings.SplitSeq(got.Stdout, "\n---\n") {
		_, metadata, _ := strings.Cut(doc, "\nmetadata:")
		name := nameLine.FindStringSubmatch(metadata)[1]
		printed[name] = doc
		if _, rest, ok := strings.Cut(doc, "\nkind: "); ok && strings.HasPrefix(name, "login-") {
			hashed[strings.Fields(rest)[0]] = name
		}
	}
	for _, name := range regexp.MustCompile(`field-\d+`).FindAllString(got.Stderr, -1) {
		warned[name] = true
	}

	all, table := make([]string, len(fields)), &refs.Table{}
	for i, f := range fields {
		name, found := fmt.Sprint("field-", i), table.Find(f.sample)
		switch {
		case strings.Contains(printed[name], hashed[f.Target]):
			all[i] = rewritten
		case strings.Contains(printed[name], "login-"):
			all[i] = "given the name of the other kind"
		case slices.ContainsFunc(found.Refs, func(r refs.Ref) bool { return r.Output }):
			all[i] = output
		case warned[name]:
			all[i] = reported
		case len(found.Lookalikes) > 0:
			all[i] = lookalike
		default:
			all[i] = silent
		}
	}
	return all
}

// MINTAGE_TEST_CRDS names a folder of other CustomResourceDefinitions to check the table against.
func TestNoReferenceOfASchemaIsLeftInSilence(t *testing.T) {
	t.Parallel()
	folders := []string{filepath.Join(testenv.Root(t), "e2e", "testdata", "crds", "known")}
	if folder := os.Getenv("MINTAGE_TEST_CRDS"); folder != "" {
		folders = append(folders, folder)
	}
	for _, folder := range folders {
		references, others := schemaFields(t, folder)
		counts := map[string]int{}
		for i, fate := range fates(t, references, bothGenerators) {
			counts[fate]++
			if !slices.Contains([]string{rewritten, reported, lookalike, output}, fate) {
				t.Errorf("%v is %s: %s", references[i], fate, references[i].Description)
			} else if fate != rewritten {
				t.Logf("%v is %s", references[i], fate)
			}
		}
		t.Logf("%s: of %d fields that look like references: %v; %d other fields", folder, len(references), counts, len(others))

		table := &refs.Table{}
		for _, f := range others {
			if slices.ContainsFunc(table.Find(f.sample).Refs, func(r refs.Ref) bool { return r.Name == "login" }) {
				t.Errorf("%v is in the table, but its schema doesn't say that it is a reference", f)
			}
		}
	}
}

func TestSuggestedRowsAreAllThatAnOperatorNeeds(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(testenv.Root(t), "e2e", "testdata", "crds", "own")
	rows := testenv.NewWorkspace(t).Run("mintage", "references", folder)
	references, _ := schemaFields(t, folder)
	for i, fate := range fates(t, references, bothGenerators+rows) {
		want := rewritten
		if references[i].Written || references[i].InMap {
			want = reported // Its row is a comment.
		}
		if fate != want {
			t.Errorf("%v is %s, want %s, with\n%s", references[i], fate, want, rows)
		}
	}
}
