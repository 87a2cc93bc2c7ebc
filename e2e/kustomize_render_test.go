package e2e

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

// renderAlone is "mintage render -k", with no program to be found on PATH.
func (k kustomizeTree) renderAlone(dir string, flags ...string) built {
	k.t.Helper()
	return parseBuilt(k.t, k.WithEnv("PATH=").Try("mintage", append([]string{"render", "-k", dir}, flags...)...))
}

// Each side mints first for some of the examples, so both must use one store.
func TestRenderKAgreesWithKustomizeOnTheExamples(t *testing.T) {
	t.Parallel()
	var dirs []string
	for _, file := range testenv.CheckoutFiles(t, "examples") {
		if path.Base(file) == "kustomization.yaml" {
			dirs = append(dirs, path.Dir(file))
		}
	}
	if len(dirs) < 5 {
		t.Fatalf("found only the kustomizations %q", dirs)
	}
	for i, dir := range dirs {
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			k := newKustomizeTree(t, nil)
			k.Workspace = k.WithEnv("MINTAGE_STORE=")
			k.Copy("examples")
			config := k.Files(dir)["mintage.yaml"]
			if config != "" && !strings.Contains(k.Read(dir+"/kustomization.yaml"), "generators:") && !strings.Contains(k.Read(dir+"/kustomization.yaml"), "transformers:") {
				t.Skip("a folder of configs, which an overlay lists")
			}
			if dir == "stack/base" {
				t.Skip("a base that needs the CA of its overlays")
			}
			init := []string{"store", "init", "--root", dir}
			if id := regexp.MustCompile(`storeId: (\S+)`).FindStringSubmatch(config); id != nil {
				init = append(init, "--id", id[1])
			}
			k.Run("mintage", init...)
			if strings.Contains(config, "localhost/mintage:dev") {
				k.Write(dir+"/mintage.yaml", strings.ReplaceAll(config, "localhost/mintage:dev", testenv.Image(t)))
			}
			if strings.HasPrefix(dir, "stack/") {
				prepareStack(k, dir)
			}
			if i%2 == 0 {
				k.renderAlone(dir)
			}
			want := parseBuilt(t, k.Try("kustomize", "build", "--enable-alpha-plugins", "--enable-exec", "--as-current-user", dir))
			k.renderAlone(dir, "--frozen").wantSameAs(want)
		})
	}
}

// prepareStack supplies an environment's values, and makes the example fit for kustomize,
// which needs an annotation on the config, and shows a generator no webhook to fill.
func prepareStack(k kustomizeTree, dir string) {
	k.WithStdin("vendor-key").Run("mintage", "store", "set", "--root", dir, "app", "VENDOR_KEY")
	k.WithStdin("pull-token").Run("mintage", "store", "set", "--root", dir, "pull", "token")
	replace := func(file, old, with string) { k.Write(file, strings.Replace(k.Read(file), old, with, 1)) }
	replace("stack/credentials/mintage.yaml", "{name: shop}", `{name: shop, annotations: {config.kubernetes.io/function: "exec: {path: mintage}"}}`)
	replace("stack/base/kustomization.yaml", "  - webhook.yaml\n", "")
}

func TestRenderKRunsConfigsWhereverTheyAreListed(t *testing.T) {
	t.Parallel()
	generator := func(name string) string {
		return execConfig(name, "secretGenerator: [{name: "+name+", passwd: {P: 32}, files: [own.txt]}]")
	}
	k := newKustomizeTree(t, treeFiles{
		"base/kustomization.yaml": "namePrefix: b-\nresources: [users.yaml]\ngenerators:\n- file.yaml\n- |\n  " +
			strings.ReplaceAll(generator("inline"), "\n", "\n  ") + "\nconfigMapGenerator: [{name: self, files: [kustomization.yaml]}]\n",
		"base/file.yaml": generator("file"),
		"base/own.txt":   "base",
		"base/users.yaml": deploymentUsing("a", "secretRef", "file") + deploymentUsing("b", "secretRef", "inline") +
			deploymentUsing("c", "secretRef", "shared") + deploymentUsing("d", "secretRef", "resource"),
		"shared/kustomization.yaml": "resources: [mintage.yaml]\npatches: [{target: {kind: Mintage}, patch: '- {op: add, path: /secretGenerator/0/literals, value: [A=patched]}'}]",
		"shared/mintage.yaml":       generator("shared"),
		"part/kustomization.yaml":   "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ngenerators: [mintage.yaml]\n",
		"part/mintage.yaml":         execConfig("part", "secretGenerator: [{name: file, behavior: merge, passwd: {Q: 32}, literals: {MODE: 0755}}]"),
		"prod/kustomization.yaml": "namespace: shop\nbuildMetadata: [originAnnotations, transformerAnnotations]\nresources: [../base, resource.yaml]\n" +
			"components: [../part]\ngenerators: [../shared]\ntransformers: [plugins.yaml]\n",
		"prod/own.txt":       "prod",
		"prod/resource.yaml": "{apiVersion: mintage.dev/v1, kind: SecretGenerator, metadata: {name: resource}, passwd: {P: 32}}",
		"prod/plugins.yaml": "{apiVersion: builtin, kind: AnnotationsTransformer, metadata: {name: note}, annotations: {a: b}, " +
			"fieldSpecs: [{path: metadata/annotations, create: true}]}\n---\n" + execConfig("last", ""),
	})
	got := k.renderAlone("prod")
	got.one("Secret", "shared-").want("data.A", "cGF0Y2hlZA==")
	got.wantSameAs(k.build("prod"))
}

func TestRenderKResolvesABasesVars(t *testing.T) {
	t.Parallel()
	k := newKustomizeTree(t, treeFiles{
		"base/kustomization.yaml": "resources: [web.yaml]\nconfigMapGenerator: [{name: cfg, literals: [PORT=80]}]\nvars:\n" +
			"- {name: PORT, objref: {apiVersion: v1, kind: ConfigMap, name: cfg}, fieldref: {fieldpath: data.PORT}}\n" +
			"- {name: NAME, objref: {apiVersion: v1, kind: ConfigMap, name: cfg}}\n",
		"base/web.yaml":           strings.Replace(deploymentUsing("web", "configMapRef", "cfg"), "image: app", "image: app, args: [$(PORT), $(NAME)]", 1),
		"prod/kustomization.yaml": "namePrefix: p-\nresources: [../base]\nsortOptions: {order: fifo}\n",
	})
	got := k.renderAlone("prod")
	got.wantSameAs(k.build("prod"))
	if strings.Contains(got.Stdout, "$(") {
		t.Errorf("a var is left:\n%s", got.Stdout)
	}
}

func TestRenderKNeverSkipsAnotherFunction(t *testing.T) {
	t.Parallel()
	k := newKustomizeTree(t, treeFiles{
		"kustomization.yaml": "resources: [web.yaml]\ngenerators: [db.yaml]\ntransformers: [other.yaml]\n",
		"web.yaml":           deploymentUsing("web", "secretRef", "db"),
		"db.yaml":            execConfig("db", "secretGenerator: [{name: db, passwd: {P: 32}}]"),
		"other.yaml": "apiVersion: example.com/v1\nkind: Image\nmetadata:\n  name: other\n  annotations:\n" +
			"    config.kubernetes.io/function: \"exec: {path: sed, args: ['s/image: app/image: other/']}\"\n",
	})
	wantFailedBuild(t, k.Try("mintage", "render", "-k", "."), "Image other", "--enable-alpha-plugins --enable-exec")
	wantFailedBuild(t, k.Try("mintage", "render", "-k", ".", "--enable-alpha-plugins"), "Image other", "--enable-exec")
	if stored := k.Run("mintage", "store", "list"); strings.Contains(stored, "db") {
		t.Errorf("a failed build stored:\n%s", stored)
	}
	got := parseBuilt(t, k.Try("mintage", "render", "-k", ".", "--enable-alpha-plugins", "--enable-exec"))
	got.one("Deployment", "web").want("spec.template.spec.containers.0.image", "other")
	got.wantSameAs(k.build("."))
}

func TestRenderKFetchesARemoteBase(t *testing.T) {
	t.Parallel()
	k := newKustomizeTree(t, treeFiles{
		"upstream/app/kustomization.yaml": "resources: [web.yaml]\ngenerators: [db.yaml]\n",
		"upstream/app/web.yaml":           deploymentUsing("web", "secretRef", "db"),
		"upstream/app/db.yaml":            execConfig("db", "createStore: true\nsecretGenerator: [{name: db, passwd: {P: 32}}]"),
	})
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "Start"}} {
		k.In("upstream").Run("git", args...)
	}
	k.Write("prod/kustomization.yaml", "namePrefix: p-\nresources: ['file://"+k.Path("upstream")+"//app?ref=main']\n")
	parseBuilt(t, k.Try("mintage", "render", "-k", "prod")).wantSameAs(k.build("prod"))

	wantFailedBuild(t, k.WithEnv("MINTAGE_STORE=").Try("mintage", "render", "-k", "prod"), "remote base", "--store")
}

func TestTheHintToAllowWorksInAnOverlay(t *testing.T) {
	t.Parallel()
	k := newKustomizeTree(t, treeFiles{
		"base/kustomization.yaml":    "generators: [mintage.yaml]\n",
		"base/mintage.yaml":          execConfig("base", "secretGenerator: [{name: a, bash: {K: echo base}}]"),
		"shared/kustomization.yaml":  "resources: [mintage.yaml]\n",
		"shared/mintage.yaml":        execConfig("shared", "secretGenerator: [{name: b, bash: {K: echo shared}}]"),
		"my prod/kustomization.yaml": "resources: [../base]\ngenerators: [../shared]\n",
	})
	follow := func(failed testenv.Result) {
		t.Helper()
		hint := regexp.MustCompile("`(mintage allow .*)`").FindStringSubmatch(failed.Stderr)
		if hint == nil {
			t.Fatalf("there is no hint in:\n%s", failed.Stderr)
		}
		k.Run("bash", "-c", hint[1]+" --yes")
	}
	follow(k.tryBuild("my prod")) // kustomize stops at the base
	follow(k.tryBuild("my prod"))
	k.build("my prod").one("Secret", "b-").wantValues(map[string]string{"K": "shared"})

	k.Run("mintage", "allow", "--revoke", "-k", "my prod")
	k.Workspace = k.WithEnv("MINTAGE_STORE=" + t.TempDir())
	follow(k.Try("mintage", "render", "-k", "my prod"))
	k.Run("mintage", "render", "-k", "my prod")
}
