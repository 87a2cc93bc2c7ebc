package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/testenv"
)

// kustomizeTree is a folder of kustomizations, with one empty store for them all.
type kustomizeTree struct {
	*testenv.Workspace
	t *testing.T
}

type treeFiles = map[string]string

func newKustomizeTree(t *testing.T, files treeFiles) kustomizeTree {
	t.Helper()
	w := testenv.NewWorkspace(t)
	w.Need("mintage")
	tree := kustomizeTree{w.WithEnv("MINTAGE_STORE=" + t.TempDir()), t}
	tree.add(files)
	return tree
}

func (k kustomizeTree) add(files treeFiles) {
	k.t.Helper()
	for name, content := range files {
		k.Write(name, content)
	}
}

func (k kustomizeTree) tryBuild(dir string) testenv.Result {
	k.t.Helper()
	return k.Try("kustomize", "build", "--enable-alpha-plugins", "--enable-exec", dir)
}

func (k kustomizeTree) build(dir string) built {
	k.t.Helper()
	return parseBuilt(k.t, k.tryBuild(dir))
}

// tryPipe is "kustomize build | mintage render -".
func (k kustomizeTree) tryPipe(dir string, flags ...string) testenv.Result {
	k.t.Helper()
	return k.WithStdin(k.build(dir).Stdout).Try("mintage", append([]string{"render", "-"}, flags...)...)
}

// A finisher lets Mintage see all that a kustomization builds, and run a config.
type finisher func(k kustomizeTree, dir, config string) testenv.Result

func finishAsTransformer(k kustomizeTree, dir, config string) testenv.Result {
	k.t.Helper()
	k.add(treeFiles{
		"outermost/kustomization.yaml": "resources: [../" + dir + "]\ntransformers: [mintage.yaml]\n",
		"outermost/mintage.yaml":       execConfig("finish", config),
	})
	return k.tryBuild("outermost")
}

func finishInPipe(k kustomizeTree, dir, config string) testenv.Result {
	k.t.Helper()
	k.Write("outermost/mintage.yaml", execConfig("finish", config))
	return k.tryPipe(dir, "--config", "outermost/mintage.yaml")
}

func finishInProcess(k kustomizeTree, dir, config string) testenv.Result {
	k.t.Helper()
	k.Write("outermost/mintage.yaml", execConfig("finish", config))
	return k.Try("mintage", "render", "-k", dir, "--config", "outermost/mintage.yaml")
}

// eachFinisher runs a test of a tree's folder under the transformer, in a pipe and with -k.
func eachFinisher(t *testing.T, files treeFiles, test func(*testing.T, kustomizeTree, finisher)) {
	t.Helper()
	for name, finish := range map[string]finisher{"transformer": finishAsTransformer, "pipe": finishInPipe, "render-k": finishInProcess} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newKustomizeTree(t, files), finish)
		})
	}
}

// execConfig is a Mintage config that kustomize runs as an exec function.
func execConfig(name, body string) string {
	return fmt.Sprintf(`apiVersion: mintage.dev/v1
kind: Mintage
metadata:
  name: %s
  annotations:
    config.kubernetes.io/function: "exec: {path: mintage}"
%s
`, name, body)
}

// deploymentUsing is a Deployment with one source in envFrom, whose name is at podConfigMap or podSecret.
func deploymentUsing(name, field, target string) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %s}
spec:
  template:
    spec:
      containers: [{name: app, image: app, envFrom: [{%s: {name: %s}}]}]
`, name, field, target)
}

const (
	podConfigMap = "spec.template.spec.containers.0.envFrom.0.configMapRef.name"
	podSecret    = "spec.template.spec.containers.0.envFrom.0.secretRef.name"
)

// built is the output of a run that succeeded.
type built struct {
	testenv.Result
	t     *testing.T
	items []builtItem
}

type builtItem struct {
	*yaml.RNode
	t *testing.T
}

func parseBuilt(t *testing.T, result testenv.Result) built {
	t.Helper()
	if result.Code != 0 {
		t.Fatalf("exit status %d\n%s", result.Code, result.Stderr)
	}
	b := built{Result: result, t: t}
	for decoder := yaml.NewDecoder(strings.NewReader(result.Stdout)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return b
		} else if err != nil {
			t.Fatalf("%v\n%s", err, result.Stdout)
		}
		b.items = append(b.items, builtItem{yaml.NewRNode(doc.Content[0]), t})
	}
}

// one returns the only item of a kind whose name starts with prefix.
func (b built) one(kind, prefix string) builtItem {
	b.t.Helper()
	found := slices.DeleteFunc(slices.Clone(b.items), func(item builtItem) bool {
		return item.GetKind() != kind || !strings.HasPrefix(item.GetName(), prefix)
	})
	if len(found) != 1 {
		b.t.Fatalf("%d of kind %s start with %q, want 1\n%s", len(found), kind, prefix, b.Stdout)
	}
	return found[0]
}

// wantWarning wants one line of standard error to hold all the parts.
func (b built) wantWarning(parts ...string) {
	b.t.Helper()
	wantStderrLine(b.t, b.Result, append(parts, "warning"))
}

func (b built) wantNoWarning() {
	b.t.Helper()
	if strings.Contains(b.Stderr, "warning") {
		b.t.Errorf("unexpected warning:\n%s", b.Stderr)
	}
}

func wantFailedBuild(t *testing.T, result testenv.Result, parts ...string) {
	t.Helper()
	if result.Code != 1 || result.Stdout != "" {
		t.Errorf("exit status %d, want 1 and no output\n%s", result.Code, result.Stdout)
	}
	wantStderrLine(t, result, parts)
}

func wantStderrLine(t *testing.T, result testenv.Result, parts []string) {
	t.Helper()
	for line := range strings.Lines(result.Stderr) {
		if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) }) {
			return
		}
	}
	t.Errorf("no line holds %q:\n%s", parts, result.Stderr)
}

// wantSameAs compares with another build, but for order and Mintage's own marks.
func (b built) wantSameAs(want built) {
	b.t.Helper()
	if got, want := b.unmarked(), want.unmarked(); !slices.Equal(got, want) {
		b.t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (b built) unmarked() []string {
	b.t.Helper()
	isMark := func(key, _ string) bool {
		return strings.HasPrefix(key, "mintage.dev/") || strings.Contains(key, "kustomize.sigs.k8s.io/")
	}
	var docs []string
	for _, item := range b.items {
		doc, labels, annotations := item.Copy(), item.GetLabels(), item.GetAnnotations()
		maps.DeleteFunc(labels, isMark)
		maps.DeleteFunc(annotations, isMark)
		labelErr, annotationErr := doc.SetLabels(labels), doc.SetAnnotations(annotations)
		text, err := doc.MarshalJSON()
		if err := errors.Join(labelErr, annotationErr, err); err != nil {
			b.t.Fatal(err)
		}
		docs = append(docs, string(text))
	}
	slices.Sort(docs)
	return docs
}

// at returns the text at a dotted path, or "" if there is none.
func (item builtItem) at(path string) string {
	item.t.Helper()
	field, err := item.Pipe(yaml.Lookup(strings.Split(path, ".")...))
	if err != nil {
		item.t.Fatal(err)
	}
	return yaml.GetValue(field)
}

func (item builtItem) want(path, want string) {
	item.t.Helper()
	if got := item.at(path); got != want {
		item.t.Errorf("%s %s: %s is %q, want %q", item.GetKind(), item.GetName(), path, got, want)
	}
}

func (item builtItem) wantAnnotation(key string) {
	item.t.Helper()
	if _, ok := item.GetAnnotations()[key]; !ok {
		item.t.Errorf("%s %s lacks the annotation %s: %v", item.GetKind(), item.GetName(), key, item.GetAnnotations())
	}
}

// values returns the data as the API server would store it.
func (item builtItem) values() map[string]string {
	item.t.Helper()
	var fields struct {
		Data       map[string]string `yaml:"data"`
		BinaryData map[string]string `yaml:"binaryData"`
		StringData map[string]string `yaml:"stringData"`
	}
	if err := item.YNode().Decode(&fields); err != nil {
		item.t.Fatal(err)
	}
	plain, encoded := fields.Data, fields.BinaryData
	if item.GetKind() == "Secret" {
		plain, encoded = fields.StringData, fields.Data
	}
	values := map[string]string{}
	for key, text := range encoded {
		value, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			item.t.Fatalf("%s: %v", key, err)
		}
		values[key] = string(value)
	}
	maps.Copy(values, plain)
	return values
}

func (item builtItem) wantValues(want map[string]string) {
	item.t.Helper()
	if got := item.values(); !maps.Equal(got, want) {
		item.t.Errorf("%s %s holds %.200q, want %.200q", item.GetKind(), item.GetName(), got, want)
	}
}
