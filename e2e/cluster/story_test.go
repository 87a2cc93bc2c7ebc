package cluster

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"mintage.dev/mintage/internal/cli"
	"mintage.dev/mintage/internal/review"
	"mintage.dev/mintage/internal/system"
)

const storyConfig = `apiVersion: mintage.dev/v1
kind: Mintage
metadata: {name: shop}
storeId: prod
frozen: true
configMapGenerator:
  - {name: app, literals: [colour=blue]}
secretGenerator:
  - name: db
    maxAge: 90d
    passwd: {password: 32}
    template:
      url: {pattern: "postgres://app:{password}@db", secretRef: {password: password}}
  - name: session
    passwd: {key: 32}
  - name: master
    maxAge: 90d
    options: {immutable: true, disableNameSuffixHash: true}
    passwd: {key: 32}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 0
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: web
          resources: {limits: {cpu: 0.5, memory: 1024Mi}}
          envFrom: [{secretRef: {name: db}}, {secretRef: {name: session}}, {secretRef: {name: master}}]
          volumeMounts: [{name: app, mountPath: /app, readOnly: false}]
      volumes: [{name: app, configMap: {name: app, defaultMode: 0440}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {mintage.dev/hash-name: "true"}}
spec:
  suspend: true
  template:
    spec:
      restartPolicy: Never
      containers: [{name: migrate, image: web, envFrom: [{secretRef: {name: db}}]}]
`

// story runs Mintage in this process, so that the test owns its clock.
type story struct {
	*site
	days int
	// shown is all that plans and audits have printed, and secrets what they must not.
	shown   strings.Builder
	secrets []string
}

func (s *story) mintage(status int, stdin, args string) string {
	s.t.Helper()
	sys := system.Real()
	sys.Dir, sys.Environ = s.Dir, s.Command("git").Env
	sys.Now = func() time.Time { return time.Now().UTC().AddDate(0, 0, s.days) }
	var stdout, stderr strings.Builder
	if got := cli.Run(sys, strings.Fields(args), strings.NewReader(stdin), &stdout, &stderr); got != status {
		s.t.Fatalf("mintage %s: exit status %d\n%s%s", args, got, &stdout, &stderr)
	}
	if !strings.HasPrefix(args, "render") && !strings.HasPrefix(args, "store") {
		s.shown.WriteString(stdout.String() + stderr.String())
	}
	return stdout.String()
}

func (s *story) values() map[string]string {
	values := map[string]string{}
	for _, name := range []string{"db password", "db url", "master key", "session key"} {
		values[name] = s.mintage(0, "", "store get "+name)
		sum := sha256.Sum256([]byte(values[name]))
		s.secrets = append(s.secrets, values[name], base64.StdEncoding.EncodeToString([]byte(values[name]))[:20], hex.EncodeToString(sum[:4]))
	}
	return values
}

func (s *story) live() string {
	return s.kubectl("get", "configmaps,secrets,deployments,replicasets,jobs", "-o", "yaml")
}

// deploy applies a render, after which a plan has nothing to say of the cluster.
func (s *story) deploy() {
	s.t.Helper()
	manifests := s.mintage(0, "", "render")
	for _, name := range regexp.MustCompile(`name: (?:db|session|migrate)-(\w+)`).FindAllStringSubmatch(manifests, -1) {
		s.secrets = append(s.secrets, name[1])
	}
	s.apply(manifests)
	s.Run("git", "add", ".")
	s.Run("git", "commit", "-qm", "Deploy")
	s.mintage(0, s.live(), "plan --against - --exit-code")
}

// rotate runs mint --due, and wants exactly these values to be announced and to change.
func (s *story) rotate(want ...string) {
	s.t.Helper()
	before := s.values()
	var plan review.Summary
	s.must(json.Unmarshal([]byte(s.mintage(0, "", "mint --due --yes -o json")), &plan))
	var announced, changed []string
	for _, v := range plan.Values {
		announced = append(announced, v.Secret+" "+v.Key)
	}
	after := s.values()
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if before[name] != after[name] {
			changed = append(changed, name)
		}
	}
	if !slices.Equal(announced, want) || !slices.Equal(changed, want) {
		s.t.Fatalf("announced %q and changed %q, want %q", announced, changed, want)
	}

	// A reviewer sees the same against Git and against the cluster.
	for _, format := range []string{"text", "markdown", "json"} {
		base := s.mintage(3, "", "plan --exit-code --base HEAD -o "+format)
		if live := s.mintage(0, s.live(), "plan --against - -o "+format); strings.ReplaceAll(live, s.namespace, "default") != base {
			s.t.Errorf("against the cluster:\n%s\nagainst Git:\n%s", live, base)
		}
		if !strings.Contains(base, "password") || !strings.Contains(base, "web") {
			s.t.Errorf("the plan lacks the password or its user:\n%s", base)
		}
	}
}

func TestAStoresFirstMonths(t *testing.T) {
	s := &story{site: newSite(t)}
	team, err := age.GenerateX25519Identity()
	s.must(err)
	leaver, err := age.GenerateX25519Identity()
	s.must(err)
	s.Workspace = s.WithEnv("SOPS_AGE_KEY=" + team.String())
	s.Write("shop.yaml", storyConfig)
	s.Run("git", "init", "-q")
	s.mintage(0, "", "store init --id prod --recipient "+team.Recipient().String()+" --recipient "+leaver.Recipient().String())
	s.mintage(0, "", "mint --yes")
	s.deploy()
	s.mintage(0, "", "audit --exit-code")

	s.days = 91
	s.mintage(0, s.live(), "plan --against - --exit-code")
	s.wantLine(s.mintage(3, "", "audit --exit-code"), "default/db", "password", "91d", "Deployment web, Job migrate", "older than maxAge")
	s.rotate("db password", "db url")
	s.deploy()

	s.mintage(0, "", "store recipients remove "+leaver.Recipient().String())
	s.rotate("db password", "db url", "session key")
	s.deploy()

	// The cluster now has three generations of db.
	before := s.values()
	s.Run("rm", "-r", ".mintage")
	s.mintage(1, "", "render")
	s.mintage(0, "", "store init --id prod --recipient "+team.Recipient().String())
	s.mintage(0, s.kubectl("get", "secrets,deployments", "-o", "yaml"), "store import -")
	s.mintage(0, s.live(), "plan --against - --exit-code")
	if !maps.Equal(before, s.values()) {
		t.Error("a value changed in the recovery")
	}

	for _, secret := range s.secrets {
		if strings.Contains(s.shown.String(), secret) {
			t.Errorf("%q was shown:\n%s", secret, &s.shown)
		}
	}
}
