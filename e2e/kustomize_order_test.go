package e2e

import (
	"encoding/base64"
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

func TestKustomizeNeverPutsOutAValueThatALaterConfigReplaces(t *testing.T) {
	generator := func(name, fields string) string { return generatorRunBy("{path: mintage}", name, fields) }
	const password = "passwd: {P: 32}\n"
	for name, c := range map[string]struct{ top, reader, owner string }{
		"one folder": {"generators: [app/c.yaml, db/c.yaml]", "", ""},
		"two bases":  {"resources: [app, db]", "generators: [c.yaml]", "generators: [c.yaml]"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.reader != "" && runtime.GOOS != "linux" {
				t.Skip("only Linux shows kustomize's command line")
			}
			t.Parallel()
			w := testenv.NewWorkspace(t)
			w = w.WithEnv("MINTAGE_STORE=" + w.Path("store"))
			w.Write("top/kustomization.yaml", c.top)
			w.Write("top/app/kustomization.yaml", c.reader)
			w.Write("top/db/kustomization.yaml", c.owner)
			w.Write("top/app/c.yaml", generator("app", "secretRef: {P: db/P}"))
			w.Write("top/db/c.yaml", generator("db", password))
			w.Run("mintage", "store", "init")
			w.Run("mintage", "render", "top/db/c.yaml")
			build := []string{"build", "--enable-alpha-plugins", "--enable-exec", "top"}
			w.Write("out/kustomization.yaml", "resources: []")

			before := w.Files("store")
			w.Write("top/db/c.yaml", generator("db", password+"rotate: {P: two}"))
			if got := w.Try("kustomize", append(build, "-o", "out")...); got.Code == 0 || !strings.Contains(got.Stderr, "replaces db/default/P") || !maps.Equal(before, w.Files("store")) {
				t.Fatalf("the build did not fail, or changed the store: %+v", got)
			}
			w.Run("mintage", "mint", "--yes", "-k", "top")
			value := base64.StdEncoding.EncodeToString([]byte(w.Run("mintage", "store", "get", "db", "P")))
			if got := w.Run("kustomize", build...); strings.Count(got, value) != 2 {
				t.Errorf("not both Secrets have the new value:\n%s", got)
			}

			// A config that declares the value keeps the one of its own token, so the build may rotate.
			w.Write("top/app/c.yaml", generator("db", password+"rotate: {P: two}"))
			w.Write("top/db/c.yaml", generator("db", password+"rotate: {P: three}\nbehavior: merge"))
			w.Write("top/app/kustomization.yaml", "generators: [c.yaml]")
			w.Write("top/kustomization.yaml", "{resources: [app], generators: [db/c.yaml]}")
			if got := w.Run("kustomize", build...); strings.Contains(got, value) {
				t.Errorf("the value was not rotated:\n%s", got)
			}
		})
	}
}

func TestKustomizeRotatesBesideABaseWithAStoreOfItsOwn(t *testing.T) {
	for name, functions := range map[string][2]string{
		"a wrapper chooses it": {"{path: ../../run}", "{path: ../../run}"},
		"a variable names one": {"{path: mintage}", "{path: mintage, envs: [MINTAGE_STORE=../../b]}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testenv.NewWorkspace(t)
			w.Write("run", "#!/bin/sh\nMINTAGE_STORE=../../$(basename \"$PWD\") exec mintage\n")
			if err := os.Chmod(w.Path("run"), 0o700); err != nil {
				t.Fatal(err)
			}
			for _, store := range []string{"a", "b", "top/a/.mintage/store"} {
				w.Run("mintage", "store", "init", "--store", store)
			}
			w.Write("top/kustomization.yaml", "resources: [a, b]")
			for i, base := range []string{"a", "b"} {
				w.Write("top/"+base+"/kustomization.yaml", "{namePrefix: "+base+"-, generators: [db.yaml, app.yaml]}")
				w.Write("top/"+base+"/db.yaml", generatorRunBy(functions[i], "db", "passwd: {P: 32}"))
				w.Write("top/"+base+"/app.yaml", generatorRunBy(functions[i], "app", "secretRef: {P: db/P}"))
			}
			build := []string{"build", "--enable-alpha-plugins", "--enable-exec", "top"}
			before := w.Run("kustomize", build...)
			w.Write("top/b/db.yaml", generatorRunBy(functions[1], "db", "passwd: {P: 32}\nrotate: {P: two}"))
			if w.Run("kustomize", build...) == before {
				t.Error("the value was not rotated")
			}
		})
	}
}

func generatorRunBy(exec, name, fields string) string {
	return "apiVersion: mintage.dev/v1\nkind: SecretGenerator\nmetadata:\n  name: " + name +
		"\n  annotations: {config.kubernetes.io/function: 'exec: " + exec + "'}\n" + fields + "\n"
}
