package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mintage.dev/mintage/internal/cluster/gc"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/testenv"
)

// sealedSecret is the SealedSecret from which a Secret would be made.
func sealedSecret(c *config) string {
	metadata, _ := json.Marshal(c.Meta)
	return fmt.Sprintf(`{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: %[1]s,
  spec: {encryptedData: {key: AgBjaXBoZXJ0ZXh0}, template: {metadata: %[1]s, type: %s, immutable: %t}}}`, metadata, c.Type, c.Immutable)
}

// putSealed applies a SealedSecret, and makes its Secret as sealed-secrets would.
func (s *site) putSealed(c *config) {
	s.t.Helper()
	s.put(c.ownedBy(s.putUnopened(c)))
}

func (s *site) putUnopened(c *config) *config {
	s.t.Helper()
	s.must(s.tryApply(sealedSecret(c)))
	return s.get("SealedSecret", c.Meta.Name)
}

func (c config) ownedBy(owner *config) *config {
	c.Meta.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Meta.Name, UID: owner.Meta.UID, Controller: new(true),
	}}
	return &c
}

func TestSealedSecretsAreShownAndCollected(t *testing.T) {
	s := newSite(t)
	beforeSealing := s.put(secret("db", "unsealed"))
	old, pinned, previous, current, next := secret("db", "0"), secret("db", "1"), secret("db", "2"), secret("db", "3"), secret("db", "4")
	for _, c := range []*config{old, pinned, previous, current} {
		s.putSealed(c)
	}
	s.kubectl("label", "secret", pinned.Meta.Name, naming.LabelKeep+"=true")
	for _, c := range []*config{previous, current} {
		s.must(errors.Join(s.tryApply(workload("Deployment", "web", podSpec(c))), s.observed("Deployment", "web")))
	}
	oldMark := naming.Uses("Secret", old.Meta.Name).Key
	s.kubectl("annotate", "deployment/web", oldMark+"=")
	testenv.NextSecond()
	s.putUnopened(next)

	for _, args := range []string{"status", "status secret/db"} {
		table := s.plugin(0, strings.Fields(args)...).Stdout
		s.wantLine(table, "SealedSecret", hashOf(next), "newest")
		s.wantLine(table, "SealedSecret", hashOf(current), "in use", "deployment/web")
		s.wantLine(table, "SealedSecret", hashOf(previous), "rollback")
		s.wantLine(table, "SealedSecret", hashOf(old), "unused")
		if strings.Count(table, "\n") != 7 {
			t.Errorf("want one row for each of six generations:\n%s", table)
		}
	}
	table := s.plugin(0, "status", "deployment/web").Stdout
	s.wantLine(table, "SealedSecret", hashOf(current), "in use")
	s.wantLine(table, "SealedSecret", hashOf(old), "used before")
	if strings.Count(table, "\n") != 4 {
		t.Errorf("want one row for each of three generations:\n%s", table)
	}

	s.wantFate(s.gc("--yes")[old.Meta.Name], gc.Mark, "unused")
	fates := s.gc("--yes", "--grace=1ms")
	s.wantFate(fates[beforeSealing], gc.Delete, "unused for")
	s.wantFate(fates[pinned.Meta.Name], gc.Keep, "its Secret is labelled")
	if change := fates[old.Meta.Name]; change.Action != gc.Delete || change.Kind != "SealedSecret" || len(fates) != 6 {
		t.Errorf("want the old SealedSecret deleted, and not its Secret: %+v", fates)
	}
	left := strings.Fields(s.kubectl("get", "sealedsecrets", "-o", "jsonpath={.items[*].metadata.name}"))
	s.must(sameNames(left, []string{pinned.Meta.Name, previous.Meta.Name, current.Meta.Name, next.Meta.Name}))
	if _, ok := s.get("Deployment", "web").Meta.Annotations[oldMark]; ok {
		t.Error("the provenance of the deleted SealedSecret stays")
	}
}

func TestSealedSecretThatIsPutBackOwnsItsSecret(t *testing.T) {
	s := newSite(t)
	c := secret("db", "1")
	before := s.putUnopened(c)
	// The finalizer keeps the Secret there, as a slow garbage collector would.
	owned := c.ownedBy(before)
	owned.Meta.Finalizers = []string{"example.com/hold"}
	s.put(owned)

	fates, err := s.collectThrough(beforeDeleting(func() error { return s.tryApply(workload("Deployment", "web", podSpec(c))) }))
	s.must(err)
	s.wantFate(fates[c.Meta.Name], gc.Restore, "now named by deployment/web")
	after := s.get("SealedSecret", c.Meta.Name)
	if after.Meta.UID == before.Meta.UID || !maps.Equal(after.Meta.Labels, before.Meta.Labels) {
		t.Errorf("the SealedSecret was not put back: %+v", after.Meta)
	}
	if owners := s.get("Secret", c.Meta.Name).Meta.OwnerReferences; len(owners) != 1 || owners[0].UID != after.Meta.UID {
		t.Errorf("the Secret is owned by %+v, not by %s", owners, after.Meta.UID)
	}
}

func TestCheckTakesASealedSecretForItsSecret(t *testing.T) {
	s := newSite(t)
	c := secret("db", "1")
	using := func(key string) string {
		return workload("Deployment", "web", keyFrom("secretKeyRef", c.Meta.Name, key, false))
	}
	s.withInput(sealedSecret(c), using("key")).plugin(0, "check", "-f", "-")
	s.wantLine(s.withInput(sealedSecret(c), using("absent")).plugin(1, "check", "-f", "-").Stdout, `has no key "absent"`)

	c.Meta.Annotations["sealedsecrets.bitnami.com/patch"] = "true"
	s.withInput(sealedSecret(c), using("absent")).plugin(0, "check", "-f", "-")

	master := secret("", "1").handWritten("master")
	master.Immutable = true
	s.putSealed(master)
	s.wantLine(s.withInput(sealedSecret(master)).plugin(0, "check", "-f", "-").Stderr, "not checked: secret/master", "can't be compared")
	master.Type = "example.com/token"
	s.wantLine(s.withInput(sealedSecret(master)).plugin(1, "check", "-f", "-").Stdout, "sealedsecret/master", "its type is Opaque")
}

func TestTheFunctionsSealedSecretsAreCollected(t *testing.T) {
	s := newSite(t)
	s.Run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/O=test", "-keyout", "controller.key", "-out", "pkg.pem")
	s.Write("pkg/cert.pem", s.Read("pkg.pem"))
	s.Write("pkg/kustomization.yaml", "namespace: "+s.namespace+"\nnamePrefix: prod-\nresources: [web.yaml]\ngenerators: [db.yaml]\n")
	s.Write("pkg/web.yaml", strings.Replace(workload("Deployment", "web", podSpec(secret("", "1").handWritten("db"))), "Limit: 3", "Limit: 0", 1))
	s.Write("pkg/db.yaml", `{apiVersion: mintage.dev/v1, kind: SecretGenerator, metadata: {name: db}, createStore: true,
  seal: {format: sealed-secrets, cert: cert.pem, scope: cluster-wide}, passwd: {password: 32}}`)

	var names []string
	for range 2 {
		output := s.Run("mintage", "render", "-k", "pkg", "--strict")
		s.withInput(output).plugin(0, "check", "-f", "-")
		testenv.NextSecond()
		s.apply(output)
		s.must(s.observed("Deployment", "prod-web"))
		name := s.kubectl("get", "deployment", "prod-web", "-o", "jsonpath={..secretRef.name}")
		// This is the Secret that the controller would make, with its owner.
		s.apply(s.WithStdin(s.kubectl("get", "sealedsecret", name, "-o", "json")).Run("kubeseal", "--recovery-unseal", "--recovery-private-key", "controller.key"))
		names = append(names, name)
		s.Run("mintage", "store", "rotate", "db", "--root", "pkg")
	}

	s.wantLine(s.plugin(0, "status").Stdout, "SealedSecret", strings.TrimPrefix(names[1], "prod-db-"), "in use", "deployment/prod-web")
	s.eventually(func() error {
		s.gc("--yes", "--grace=1ms")
		return sameNames(strings.Fields(s.kubectl("get", "sealedsecrets", "-o", "jsonpath={.items[*].metadata.name}")), names[1:])
	})
}
