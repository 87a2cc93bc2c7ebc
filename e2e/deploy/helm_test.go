package deploy

import (
	"slices"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/helm"
	"mintage.dev/mintage/internal/testenv"
)

// release is a chart, and one of the two Helms.
type release struct {
	*site
	program  string
	renderer []string
}

const hookPod = `apiVersion: v1
kind: Pod
metadata:
  name: migrate
  labels: {role: hook}
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "-5"}
spec:
  restartPolicy: Never
  containers: [{name: app, image: app, envFrom: [{secretRef: {name: db}}]}]
`

func eachHelm(t *testing.T, test func(release)) {
	t.Parallel()
	for _, program := range []string{"helm", "helm3"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			test(newRelease(t, program))
		})
	}
}

func newRelease(t *testing.T, program string) release {
	r := release{newSite(t), program, []string{"--post-renderer", "mintage"}}
	r.Need(program)
	r.Write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")
	r.Write("chart/templates/all.yaml", workload("web", "db")+workload(`api, namespace: "{{ .Release.Namespace }}"`, "db"))
	r.Write("mintage.yaml", config)
	r.Run("mintage", "store", "init")
	if r.isHelm4() {
		r.Run("mintage", "plugin", "install", "--helm")
	} else {
		r.renderer = append(r.renderer, "--post-renderer-args", "post-render")
	}
	return r
}

func (r release) isHelm4() bool { return r.program == "helm" }

func (r release) args(verb string, flags ...string) []string {
	args := slices.Concat(strings.Fields(verb), []string{"shop", "./chart"}, r.renderer)
	for _, flag := range flags {
		args = append(args, "--post-renderer-args="+flag)
	}
	return args
}

func (r release) stored() string { return r.Run("mintage", "store", "get", "db", "PASSWORD") }

func TestHelmInstallsRotatesAndRollsBack(t *testing.T) {
	eachHelm(t, func(r release) {
		r.useCluster()
		r.Run(r.program, r.args("install")...) // the chart's one namespace is taken for the release's
		first, password := r.secretOf("deployment/web"), r.stored()
		r.want("the password", r.passwordIn(first), password)
		r.want("the other workload's Secret", r.secretOf("deployment/api"), first)

		template := r.field("deployment/web", "{.spec.template}")
		r.Run(r.program, r.args("upgrade", "-n="+r.namespace)...)
		r.want("the pod template after an upgrade that changes nothing", r.field("deployment/web", "{.spec.template}"), template)

		r.Write("mintage.yaml", config+rotation)
		r.Run(r.program, r.args("upgrade")...)
		second := r.secretOf("deployment/web")
		r.want("the new password", r.passwordIn(second), r.stored())
		if kept := r.passwordIn(first) == password; second == first || kept != r.isHelm4() {
			r.t.Fatalf("%s follows %s, and that was kept: %t", second, first, kept)
		}

		r.Run(r.program, "rollback", "shop")
		r.Run("kubectl", "rollout", "status", "deployment", "--timeout=1m")
		r.want("the Secret after a rollback", r.secretOf("deployment/web"), first)
		r.want("its password", r.passwordIn(first), password)

		// gc keeps what a revision names, until it is told to keep no history.
		gc := []string{"gc", "--grace", "0s", "--orphans", "--settle", "0s", "--yes"}
		r.Run("kubectl-mintage", gc...)
		if r.isHelm4() {
			r.want("the generation of revision 3", r.passwordIn(second), r.stored())
		}
		r.Run("kubectl-mintage", append(gc, "--history", "0")...)
		r.want("the Secrets after gc", r.field("secrets", "{.items[*].metadata.name}", "-l", "mintage.dev/generated"), first)
	})
}

func TestHelmsUserSeesErrorsAndWarnings(t *testing.T) {
	eachHelm(t, func(r release) {
		failed := r.Try(r.program, r.args("template", "--frozen")...)
		r.mentions(failed.Stderr, "would have to be minted", "`helm template RELEASE CHART -n default | mintage mint - --yes --config=mintage.yaml -n default`")
		mistyped := r.Try(r.program, r.args("template", "--frozn")...)
		r.mentions(mistyped.Stderr, "unknown flag")
		if failed.Code == 0 || mistyped.Code == 0 || strings.Count(failed.Stderr, "would have to be minted") != 1 {
			r.t.Errorf("got %+v and %+v, want two failures, each told once", failed, mistyped)
		}

		r.Write("chart/templates/all.yaml", strings.Replace(workload("web", "db"), "envFrom: [{secretRef: {name: db}}]",
			"env: [{name: P, valueFrom: {secretKeyRef: {name: db, key: PASSWROD}}}]", 1))
		warned := r.Try(r.program, r.args("template")...)
		r.mentions(warned.Stdout, "kind: Secret")
		r.mentions(warned.Stderr, "has no key PASSWROD", "minted PASSWORD")
		if strings.Contains(warned.Stdout, "resource-policy") != r.isHelm4() || strings.Contains(warned.Stderr, "keepOnPrune has no effect") == r.isHelm4() {
			r.t.Errorf("keepOnPrune gave %+v", warned)
		}
	})
}

func TestHelm4ShowsARefusal(t *testing.T) {
	t.Parallel()
	r := newRelease(t, "helm")
	var refusal strings.Builder
	if err := helm.Refuse(&refusal, "error: the cause\n"); err != nil {
		t.Fatal(err)
	}
	r.Write("refusal.yaml", refusal.String())
	r.Write("plugins/mintage/plugin.yaml", strings.NewReplacer("${HELM_PLUGIN_DIR}/mintage", "cat", "post-render", "refusal.yaml").Replace(helm.PluginFile))
	got := r.WithEnv("HELM_PLUGINS="+r.Path("plugins")).Try("helm", r.args("template")...)
	if r.mentions(got.Stderr, "\nerror: the cause\n"); got.Code == 0 {
		t.Error("Helm went on")
	}
}

func TestHelm4sHookFindsItsSecret(t *testing.T) {
	t.Parallel()
	r := newRelease(t, "helm")
	r.useCluster()
	r.Write("chart/templates/hook.yaml", hookPod)
	for _, next := range []string{config, config + rotation} {
		r.Write("mintage.yaml", next)
		var output strings.Builder
		cmd := r.Command("helm", r.args("upgrade --install", "--strict")...)
		cmd.Stdout, cmd.Stderr = &output, &output
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		seen := r.finishHook()
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, &output)
		}
		r.want("the hook's password", seen, r.stored())
		r.want("the workload's password", r.passwordIn(r.secretOf("deployment/web")), seen)
	}
}

func TestHelmPutsPinnedValuesBack(t *testing.T) {
	eachHelm(t, func(r release) {
		r.Write("chart/templates/secret.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {PASSWORD: \"{{ randAlphaNum 16 }}\"}}\n")
		r.edit("chart/templates/all.yaml", "metadata: {labels: {app: shop}}",
			`metadata: {annotations: {checksum/secret: "{{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum }}"}}`)
		r.Write("one.yaml", r.Run(r.program, "template", "shop", "./chart"))
		r.Write("mintage.yaml", r.WithStdin(r.Run(r.program, "template", "shop", "./chart")).Run("mintage", "pin", "one.yaml", "-"))

		render := func() testenv.Result { return r.Try(r.program, r.args("template")...) }
		r.mentions(render().Stderr, "mintage store import", "mintage mint")
		r.WithStdin(r.Read("one.yaml")).Run("mintage", "mint", "-", "--config", "mintage.yaml", "--yes")
		first := render().Stdout
		r.mentions(first, "secret-hash.mintage.dev/db")
		r.want("the second render", render().Stdout, first)
	})
}
