package generators_test

import (
	"crypto/rand"
	"encoding/base64"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// marker stands for a secret. Every run of every test fails if a message holds
// it, or any value that the run resolved.
const marker = "hunter2"

// project is a root and a real store, which a test renders again and again.
type project struct {
	t                         *testing.T
	root, store, home         string
	dir                       string // of the configs, from the root
	sys                       system.System
	frozen, keysOnly, preview bool
	warningsHidden, storeless bool
}

func newProject(t *testing.T) *project {
	t.Helper()
	t.Parallel()
	p := &project{t: t, root: t.TempDir(), store: t.TempDir(), home: t.TempDir()}
	p.sys = system.System{Dir: p.root, Rand: rand.Reader, Now: time.Now}
	p.setenv()
	return p
}

// setenv replaces the variables that a test has set.
func (p *project) setenv(variables ...string) {
	p.sys.Environ = append([]string{"HOME=" + p.home, "PATH=" + os.Getenv("PATH")}, variables...)
}

func (p *project) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) write(name, content string) {
	p.t.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(p.root, name)
	}
	p.check(os.MkdirAll(filepath.Dir(name), 0o700))
	p.check(os.WriteFile(name, []byte(content), 0o600))
}

// entry returns the file of "name/key" in the default namespace.
func (p *project) entry(id string) string {
	return filepath.Join(p.store, "Secret."+strings.Replace(id, "/", ".default.", 1))
}

// plant stores a value as another program would, with no record of it.
func (p *project) plant(id, value string) { p.t.Helper(); p.write(p.entry(id), value) }

func (p *project) stored(id string) string {
	p.t.Helper()
	value, err := os.ReadFile(p.entry(id))
	p.check(err)
	return string(value)
}

func (p *project) storeFiles() map[string]string {
	files := map[string]string{}
	p.check(filepath.WalkDir(p.store, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, "lock") {
			content, _ := os.ReadFile(path)
			files[path] = string(content)
		}
		return err
	}))
	return files
}

func config(apiVersion, kind, name, body string) string {
	return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: " + name + "}\n" + body + "\n"
}

func secret(name, body string) string {
	return config(spec.APIVersion, spec.KindSecretGenerator, name, body)
}

func configMap(name, body string) string {
	return config(spec.APIVersion, spec.KindConfigMapGenerator, name, body)
}

func lok8sSecret(name, body string) string {
	return config(spec.Lok8sAPIVersion, spec.KindSecret, name, body)
}

func (p *project) decode(configs ...string) []generators.Generator {
	p.t.Helper()
	var gens []generators.Generator
	for _, source := range configs {
		var log report.Log
		decoded := spec.Decode(yaml.MustParse(source).YNode(), report.Place{}, &log)
		p.check(log.Err())
		for _, g := range decoded.Generators {
			gens = append(gens, generators.Generator{Generator: g, Dir: p.dir})
		}
	}
	return gens
}

// result is what a run gave, by "name/key".
type result struct {
	t        *testing.T
	data     map[string]string // of the values that have bytes
	values   map[string]generators.Value
	problems []string
	used     []string
}

// run resolves configs as the function does, and commits unless that failed.
func (p *project) run(configs ...string) result {
	p.t.Helper()
	gens := p.decode(configs...)
	all := make([]int, len(gens))
	for i := range all {
		all[i] = i
	}
	world := generators.World{
		Sys: p.sys, Files: generators.OpenFiles(p.root, ""), Memory: new(generators.Memory),
		Frozen: p.frozen, KeysOnly: p.keysOnly, Preview: p.preview, WarningsHidden: p.warningsHidden, Storeless: p.storeless,
	}
	defer world.Files.Close()
	world.Files.Store = p.store
	var log *report.Log
	var values [][]generators.Value
	tx, err := store.Folder(store.Options{Sys: p.sys, Dir: p.store, Root: p.root}).Resolve(p.t.Context(), func(tx *store.Tx) {
		world.Store, log = tx, new(report.Log)
		values = generators.NewResolver(gens, world, log).Resolve(p.t.Context(), all)
	})
	p.check(err)
	defer tx.Close()
	p.check(tx.Err())
	if p.preview && world.Memory.Commit() == nil {
		p.t.Error("a preview was committed")
	} else if !p.preview && !log.Failed() {
		p.check(world.Memory.Commit())
		p.check(tx.Commit(p.t.Context()))
	}

	r := result{t: p.t, data: map[string]string{}, values: map[string]generators.Value{}, used: world.Files.Used()}
	secrets := []string{marker, base64.StdEncoding.EncodeToString([]byte(marker))[:8]}
	for i, g := range gens {
		for _, v := range values[i] {
			r.values[g.Name+"/"+v.Key] = v
			if v.Bytes != nil {
				r.data[g.Name+"/"+v.Key] = string(v.Bytes)
			}
			if len(v.Bytes) >= 12 {
				secrets = append(secrets, string(v.Bytes))
			}
		}
	}
	for _, problem := range log.Problems() {
		r.problems = append(r.problems, problem.String())
		if slices.ContainsFunc(secrets, func(s string) bool { return strings.Contains(problem.String(), s) }) {
			p.t.Errorf("a message holds a secret: %s", problem)
		}
	}
	return r
}

// says checks that the run had these problems and no others. In each, "…"
// stands for any text.
func (r result) says(want ...string) result {
	r.t.Helper()
	ok := len(r.problems) == len(want)
	for i := 0; ok && i < len(want); i++ {
		rest := r.problems[i]
		for part := range strings.SplitSeq(want[i], "…") {
			_, after, found := strings.Cut(rest, part)
			rest, ok = after, ok && found
		}
	}
	if !ok {
		r.t.Fatalf("the run said:\n%s\nwant:\n%s", strings.Join(r.problems, "\n"), strings.Join(want, "\n"))
	}
	return r
}

// gives checks all of a run's data, as pairs of "name/key" and value.
func (r result) gives(pairs ...string) result {
	r.t.Helper()
	want := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		want[pair[0]] = pair[1]
	}
	if !maps.Equal(r.data, want) {
		r.t.Fatalf("got %q\nwant %q", r.data, want)
	}
	return r
}

// changes checks that exactly these keys differ from an earlier run's.
func (r result) changes(earlier result, want ...string) result {
	r.t.Helper()
	var changed []string
	for key := range earlier.data {
		if value, ok := r.data[key]; !ok || value != earlier.data[key] {
			changed = append(changed, key)
		}
	}
	slices.Sort(changed)
	if !slices.Equal(changed, slices.Sorted(slices.Values(want))) {
		r.t.Fatalf("these changed: %q; want %q", changed, want)
	}
	return r
}

// render is a run that has nothing to say.
func (p *project) render(configs ...string) result { p.t.Helper(); return p.run(configs...).says() }
