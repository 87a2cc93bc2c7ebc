package kustomization_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/system"
)

type files = map[string]string

// tree is a folder of kustomizations.
type tree struct {
	t       *testing.T
	job     job.Job
	options kustomization.Options
}

func newTree(t *testing.T, content files) *tree {
	t.Helper()
	dir := system.WithoutLinks(t.TempDir())
	for name, text := range content {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	sys := system.System{Dir: dir, Rand: rand.Reader, Now: sync.OnceValue(time.Now), Environ: []string{"HOME=" + t.TempDir()}}
	return &tree{t: t, job: job.Job{Sys: sys}}
}

func (tr *tree) plan(folder string) *engine.Plan {
	tr.t.Helper()
	var log report.Log
	plan := kustomization.Render(tr.t.Context(), tr.job, folder, tr.options, &log)
	if plan == nil {
		tr.t.Fatal(log.Err())
	}
	tr.t.Cleanup(plan.Close)
	return plan
}

func (tr *tree) render(folder string) []*yaml.RNode {
	tr.t.Helper()
	plan := tr.plan(folder)
	if err := plan.Commit(tr.t.Context()); err != nil {
		tr.t.Fatal(err)
	}
	return plan.Items
}

func (tr *tree) wantError(folder string, parts ...string) string {
	tr.t.Helper()
	var log report.Log
	if plan := kustomization.Render(tr.t.Context(), tr.job, folder, tr.options, &log); plan != nil {
		plan.Close()
		tr.t.Fatal("the build succeeded")
	}
	for _, part := range parts {
		if !strings.Contains(log.Err().Error(), part) {
			tr.t.Errorf("want %q in: %v", part, log.Err())
		}
	}
	return log.Err().Error()
}

func (tr *tree) exists(name string) bool {
	_, err := os.Stat(tr.job.Sys.Abs(name))
	return err == nil
}

func config(name, function, body string) string {
	return fmt.Sprintf("apiVersion: mintage.dev/v1\nkind: Mintage\nmetadata:\n  name: %s\n  annotations: {config.kubernetes.io/function: %q}\n%s\n", name, function, body)
}

func valueOf(t *testing.T, items []*yaml.RNode, prefix, key string) string {
	t.Helper()
	for _, item := range items {
		if value := item.GetDataMap()[key]; strings.HasPrefix(item.GetName(), prefix) && value != "" {
			return value
		}
	}
	t.Fatalf("no %s has the key %s", prefix, key)
	return ""
}

const (
	password = "secretGenerator: [{name: db, passwd: {P: 32}}]"
	web      = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: c, envFrom: [secretRef: {name: db}]}]}}}}"
)

// twoStores has a run on the base's store, and two on the overlay's.
var twoStores = files{
	"base/kustomization.yaml": "resources: [web.yaml]\ngenerators: [db.yaml]",
	"base/web.yaml":           web,
	"base/db.yaml":            config("db", "", "createStore: true\n"+password),
	"prod/kustomization.yaml": "namePrefix: p-\nnamespace: shop\nresources: [../base]\ngenerators: [one.yaml, two.yaml]",
	"prod/one.yaml":           config("one", "", "createStore: true\nsecretGenerator: [{name: one, passwd: {P: 32}}]"),
	"prod/two.yaml":           config("two", "", "secretGenerator: [{name: db, behavior: merge, secretRef: {COPY: one/P}, passwd: {Q: 32}}]"),
	"bad/kustomization.yaml":  "resources: [../prod, missing.yaml]",
}

func TestABuildStoresAllOrNothing(t *testing.T) {
	tr := newTree(t, twoStores)
	tr.wantError("bad", "missing.yaml")
	tr.plan("prod").Close()
	if tr.exists("base/.mintage") || tr.exists("prod/.mintage") {
		t.Fatal("a build that was not committed has left a store")
	}

	items := tr.render("prod")
	if valueOf(t, items, "p-db", "COPY") != valueOf(t, items, "p-one", "P") {
		t.Error("a later run didn't see what an earlier one minted")
	}
	tr.job.Frozen = true
	again := tr.plan("prod")
	for i, item := range items {
		if got := again.Items[i].MustString(); got != item.MustString() {
			t.Errorf("the second build gave\n%s\nafter\n%s", got, item.MustString())
		}
	}
	if len(again.Values)+len(again.Objects) > 0 {
		t.Errorf("the second build changes %v and %v", again.Values, again.Objects)
	}
}

func TestAPreviewNamesTheFinalObjects(t *testing.T) {
	tr := newTree(t, twoStores)
	tr.job.Preview = true
	plan := tr.plan("prod")
	var got []string
	for _, o := range plan.Objects {
		got = append(got, fmt.Sprint(o.Resource, o.Keys))
	}
	if want := []string{"Secret shop/p-db [COPY P Q]", "Secret shop/p-one [P]"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got the objects %q, want %q", got, want)
	}
	if len(plan.Values) != 3 {
		t.Errorf("got the values %v, want three", plan.Values)
	}
	if plan.Commit(t.Context()) == nil || tr.exists("base/.mintage") || tr.exists("prod/.mintage") {
		t.Error("a preview was stored, or took a lock")
	}
}

// Another process holds the store that comes first in order, and wants the one
// that the build has already locked.
func TestABuildLetsGoOfItsStoresRatherThanDeadlock(t *testing.T) {
	tr := newTree(t, files{
		"a/kustomization.yaml":    "generators: [db.yaml]",
		"a/db.yaml":               config("a", "", "createStore: true\nsecretGenerator: [{name: a, passwd: {P: 32}}]"),
		"z/kustomization.yaml":    "generators: [db.yaml]",
		"z/db.yaml":               config("z", "", "createStore: true\nsecretGenerator: [{name: z, passwd: {P: 32}}]"),
		"both/kustomization.yaml": "resources: [../z, ../a]",
	})
	rival := func(folder string) *engine.Plan {
		j, log := tr.job, new(report.Log)
		j.Root = folder
		j.FunctionConfig = yaml.MustParse(config(folder, "", "createStore: true\nsecretGenerator: [{name: "+folder+", passwd: {P: 32}}]"))
		plan := engine.Render(t.Context(), j, log)
		if plan == nil {
			t.Fatal(log.Err())
		}
		return plan
	}
	first := rival("a")
	built := make(chan *engine.Plan)
	go func() { built <- kustomization.Render(t.Context(), tr.job, "both", tr.options, new(report.Log)) }()
	for start := time.Now(); !tr.exists("z/.mintage/store/.lock") && time.Since(start) < 5*time.Second; {
		time.Sleep(time.Millisecond)
	}
	second := rival("z")
	for _, plan := range []*engine.Plan{first, second} {
		if err := plan.Commit(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	plan := <-built
	if plan == nil {
		t.Fatal("the build failed")
	}
	defer plan.Close()
	if valueOf(t, plan.Items, "a-", "P") != valueOf(t, first.Items, "a-", "P") || valueOf(t, plan.Items, "z-", "P") != valueOf(t, second.Items, "z-", "P") {
		t.Error("the build has values of its own")
	}
}

func TestTheAnnotationChoosesTheStore(t *testing.T) {
	for name, function := range map[string]string{
		"args":          "exec: {path: mintage, args: [--store, vault]}",
		"envs":          "exec: {path: /opt/mintage, envs: [MINTAGE_STORE=vault]}",
		"mount":         "container: {image: mintage, mounts: [{type: bind, src: vault, dst: /store, rw: true}]}",
		"mount and env": "container: {image: x/mintage:1, envs: [MINTAGE_STORE=/src/vault], mounts: [{type: bind, src: ., dst: /src}]}",
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTree(t, files{
				"app/kustomization.yaml": "generators: [db.yaml]", "app/db.yaml": config("db", function, password),
				"app/vault/Secret.db.default.P": "stored", "other/Secret.db.default.P": "other",
			})
			tr.job.Sys.Environ = append(tr.job.Sys.Environ, "MINTAGE_STORE=/nowhere")
			if got := valueOf(t, tr.render("app"), "db", "P"); got != "c3RvcmVk" {
				t.Errorf("got %s, not the stored value", got)
			}
			tr.job.Store = "other"
			if got := valueOf(t, tr.render("app"), "db", "P"); got != "b3RoZXI=" {
				t.Errorf("got %s, not the value of --store", got)
			}
		})
	}
}

func TestTheAnnotationGainsNoPowers(t *testing.T) {
	tr := newTree(t, files{
		"root/kustomization.yaml":  "generators: [c.yaml]",
		"root/c.yaml":              config("c", "exec: {path: mintage, args: [--root, ..]}", "configMapGenerator: [{name: c, files: [K=private]}]"),
		"private":                  "text",
		"vault/kustomization.yaml": "generators: [c.yaml]",
		"vault/c.yaml":             config("c", "exec: {path: mintage, envs: ['MINTAGE_STORE=vault://kv/x']}", password),
		"env/kustomization.yaml":   "generators: [c.yaml]",
		"env/c.yaml":               config("c", "exec: {path: mintage, envs: [XDG_CONFIG_HOME=/approvals]}", "createStore: true\nsecretGenerator: [{name: c, env: {K: XDG_CONFIG_HOME}}]"),
	})
	tr.wantError("root", "--load-restrictor")
	tr.wantError("vault", "vault://kv/x", "mintage allow -k")
	if got := valueOf(t, tr.render("env"), "c", "K"); got != "L2FwcHJvdmFscw==" {
		t.Errorf("an env entry got %s", got)
	}
	if configs := kustomization.Configs(t.Context(), tr.job, "env", tr.options, new(report.Log)); len(configs) != 1 || configs[0].Job.Sys.ConfigDir() == "/approvals" {
		t.Errorf("the repository chose where approvals are read, or got %d configs", len(configs))
	}
	tr.options.LoadAnywhere = true
	valueOf(t, tr.render("root"), "c", "K")
}

func TestTheLastRunFollowsTheConfigsReferences(t *testing.T) {
	tr := newTree(t, files{
		"kustomization.yaml": "resources: [thing.yaml, c.yaml]\ngenerators: [c.yaml]",
		"thing.yaml":         "{apiVersion: example.com/v1, kind: Thing, metadata: {name: t}, spec: {from: c}}",
		"c.yaml": config("c", "", "annotateProvenance: false\nconfigMapGenerator: [{name: c, literals: [a=b]}]\n"+
			"references: [{group: example.com, kind: Thing, path: spec.from, target: ConfigMap}]"),
	})
	items := tr.render(".")
	if from, _ := items[1].GetString("spec.from"); len(items) != 2 || from != items[0].GetName() || len(items[1].GetAnnotations()) > 0 {
		t.Errorf("got %d items, and\n%s", len(items), items[1].MustString())
	}
}

func TestABrokenKustomizationSaysWhyAndShowsNoValue(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {P: hunter2}}"
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"none":            {files{"web.yaml": web}, "no folder with a kustomization"},
		"empty":           {files{"kustomization.yaml": ""}, "is empty"},
		"syntax":          {files{"kustomization.yaml": "resources: [a"}, "invalid Kustomization"},
		"unknown field":   {files{"kustomization.yaml": "resorces: []"}, "resorces"},
		"two":             {files{"kustomization.yaml": "resources: []", "kustomization.yml": "resources: []"}, "multiple kustomization files"},
		"missing config":  {files{"kustomization.yaml": "generators: [gone.yaml]"}, "gone.yaml"},
		"cycle":           {files{"kustomization.yaml": "generators: [a]", "a/kustomization.yaml": "resources: [..]"}, "cycle"},
		"outside":         {files{"kustomization.yaml": "resources: [a]", "a/kustomization.yaml": "generators: [../c.yaml]", "c.yaml": config("c", "", "")}, "is not in or below"},
		"unknown builtin": {files{"kustomization.yaml": "generators: [g.yaml]", "g.yaml": "{apiVersion: builtin, kind: Nope, metadata: {name: g}}"}, "no builtin plugin called Nope"},
		"legacy plugin":   {files{"kustomization.yaml": "generators: [g.yaml]", "g.yaml": "{apiVersion: a.b/v1, kind: G, metadata: {name: g}}"}, "--enable-alpha-plugins"},
		"helm":            {files{"kustomization.yaml": "helmCharts: [{name: a, valuesInline: {p: hunter2}}]"}, "--enable-helm"},
		"bad config":      {files{"kustomization.yaml": "generators: [c.yaml]", "c.yaml": config("c", "", "secretGenerator: [{name: a, paswd: {}}]")}, "paswd"},
		"bad literal":     {files{"kustomization.yaml": "secretGenerator: [{name: a, literals: [A=hunter2, hunter2]}]"}, "KEY=value"},
		"bad env file":    {files{"kustomization.yaml": "secretGenerator: [{name: a, envs: [e]}]", "e": "A=hunter2\xff"}, "utf8"},
		"ambiguous": {files{
			"kustomization.yaml":   "resources: [a]",
			"a/kustomization.yaml": "namePrefix: p-\nresources: [s.yaml, web.yaml, ../c]", "a/s.yaml": secret, "a/web.yaml": web,
			"c/kustomization.yaml": "resources: [s.yaml]\npatches: [{target: {name: db}, patch: '- {op: replace, path: /metadata/name, value: other}'}]", "c/s.yaml": secret,
		}, "multiple possible referrals"},
		"bad patch": {files{"kustomization.yaml": "patches: [patch: 'stringData: {P: hunter2']"}, "patch"},
	} {
		t.Run(name, func(t *testing.T) {
			if message := newTree(t, c.files).wantError(".", c.want); strings.Contains(message, "hunter2") || strings.Contains(message, ".mintage-") {
				t.Errorf("the error shows too much: %s", message)
			}
		})
	}
}
