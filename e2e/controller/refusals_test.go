package controller

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"mintage.dev/mintage/internal/testenv"
)

func (s *site) wantFailure(result testenv.Result, code int, words string) {
	s.t.Helper()
	if result.Code != code || !strings.Contains(result.Stderr, words) {
		s.t.Errorf("got exit status %d, want %d and %q in:\n%s", result.Code, code, words, result.Stderr)
	}
}

func TestBadCommandLines(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := s.install()
	for _, c := range []struct {
		args  string
		code  int
		words string
	}{
		{"extra", 2, "takes no arguments"},
		{"--grace=1m", 2, "add --gc"},
		{"--gc --history=-1", 2, "--history is negative"},
		{"--leader-elect", 2, "leave out either it or --once"},
		{"--source-namespace=Shop", 2, "the namespace is not valid"},
		{"--kind=nodes", 2, "is in no namespace"},
		{"--kind=secrets", 2, "is not a workload"},
		{"--kind=gadgets.example.com", 1, "no such kind"},
		{"--secrets", 1, "deploy/components/secrets"},
	} {
		p := s.tryOnce(in, strings.Fields(c.args)...)
		s.wantFailure(p.Result, c.code, c.words)
		if len(p.writes()) > 0 {
			t.Errorf("with %s, the pass wrote %v", c.args, p.writes())
		}
	}
}

func TestEachComponentGrantsOnlyItsOwn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	base, secrets, gc := s.install(), s.install("secrets"), s.install("gc")
	for _, c := range []struct {
		verb, group, resource string
		want                  [3]bool
	}{
		{"get", "", "secrets", [3]bool{false, true, false}},
		{"delete", "", "secrets", [3]bool{false, true, false}},
		{"list", "", "secrets", [3]bool{false, true, true}},
		{"list", "", "services", [3]bool{false, false, true}},
		{"patch", "", "services", [3]bool{}},
		{"create", "", "pods", [3]bool{}},
		{"patch", "", "pods", [3]bool{}},
		{"delete", "bitnami.com", "sealedsecrets", [3]bool{false, true, false}},
		{"delete", "apps", "deployments", [3]bool{}},
		{"update", "coordination.k8s.io", "leases", [3]bool{}},
	} {
		may := func(in *installation) bool { return s.may(in, c.verb, c.group, c.resource) }
		if got := [3]bool{may(base), may(secrets), may(gc)}; got != c.want {
			t.Errorf("%s %s: the base, secrets and gc grant %v, want %v", c.verb, c.resource, got, c.want)
		}
	}
}

// indiscreetPolicy refuses the ConfigMaps and Secrets of one namespace that have
// the key "password", and quotes its value.
const indiscreetPolicy = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets, configmaps]}]
  validations:
    - expression: "!has(object.data) || !('password' in object.data)"
      messageExpression: "'no passwords like ' + string(object.data.password)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`

// refusePasswords returns the words of a refusal.
func (s *site) refusePasswords(encoded string) string {
	s.t.Helper()
	s.create(fmt.Sprintf(indiscreetPolicy, s.namespace))
	var err error
	s.eventually("the policy takes effect", func() bool {
		probe := s.blank("Secret/probe")
		probe.Object["data"] = map[string]any{"password": encoded}
		err = s.admin.Create(s.t.Context(), probe, client.DryRunAll)
		return err != nil
	})
	return err.Error()
}

func TestARefusalNeverQuotesASecret(t *testing.T) {
	t.Parallel()
	const marker = "planted-marker-value"
	encoded := base64.StdEncoding.EncodeToString([]byte(marker))
	s := newSite(t)
	s.apply(secret("db", "password: "+marker))
	s.create(workload(web, "mintage.dev/follow: secret/db", "Secret/db"))
	if refusal := s.refusePasswords(encoded); !strings.Contains(refusal, encoded) {
		t.Fatalf("the policy was meant to quote the value: %s", refusal)
	}

	p := s.tryOnce(s.install("secrets"))
	s.wantFailure(p.Result, 1, "can't create secret/db-")
	s.awaitWarning(web, "WriteRefused", "the API server answered 422")
	s.wantField(web, secretField, "db")
	told := fmt.Sprint(p.Stdout, p.Stderr, s.events(web), s.get(web))
	if strings.Contains(told, marker) || strings.Contains(told, encoded) {
		t.Errorf("the value got out:\n%s", told)
	}
}

func TestOneRefusedCopyDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	strict, lenient := s.newTeam(), s.newTeam()
	strict.refusePasswords("")
	s.create(configMap("bundle", s.selector(), "password: none"))
	s.start(s.install(), s.trust())
	s.awaitWarning(bundle, "WriteRefused", "no passwords like none")
	lenient.awaitField(bundle, ".data.password", "none")

	// Nothing that the controller watches changes here: it has to try again by itself.
	s.kubectl("delete", "validatingadmissionpolicybinding", strict.namespace)
	strict.awaitField(bundle, ".data.password", "none")
}
