package cluster

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"mintage.dev/mintage/internal/cluster/gc"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/testenv"
)

// A site is one test's namespace, with kubectl and a client pointed at it.
type site struct {
	*testenv.Workspace
	t         *testing.T
	namespace string
	config    *rest.Config
	kube      *kubernetes.Clientset
}

// newSite lets the test run beside others.
func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	return newQuietSite(t)
}

// newQuietSite is for a test that disturbs the whole cluster, and so runs alone.
func newQuietSite(t *testing.T) *site {
	t.Helper()
	s := &site{Workspace: testenv.NewWorkspace(t), t: t}
	s.namespace = s.UseCluster()
	s.defineCustomKinds()
	var err error
	s.config, err = clientcmd.BuildConfigFromFlags("", testenv.SharedControlPlane(t))
	s.must(err)
	s.config.QPS = -1
	s.kube, err = kubernetes.NewForConfig(s.config)
	s.must(err)
	return s
}

// neighbour returns another namespace. Only its client helpers work there, not kubectl.
func (s *site) neighbour() *site {
	s.t.Helper()
	other := *s
	other.namespace += "-other"
	s.kubectl("create", "namespace", other.namespace)
	return &other
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) kubectl(args ...string) string {
	s.t.Helper()
	return s.Run("kubectl", args...)
}

func (s *site) apply(manifests ...string) {
	s.t.Helper()
	s.withInput(manifests...).kubectl("apply", "--server-side", "--validate=false", "-f", "-")
}

// plugin runs kubectl-mintage, which must end with a status.
func (s *site) plugin(status int, args ...string) testenv.Result {
	s.t.Helper()
	result := s.Try("kubectl-mintage", args...)
	if result.Code != status {
		s.t.Fatalf("%s: exit status %d, want %d\n%s%s", strings.Join(args, " "), result.Code, status, result.Stdout, result.Stderr)
	}
	if strings.Contains(result.Stdout+result.Stderr, password) || strings.Contains(result.Stdout+result.Stderr, encodedPassword) {
		s.t.Errorf("%s printed a Secret's data:\n%s%s", strings.Join(args, " "), result.Stdout, result.Stderr)
	}
	return result
}

// withInput returns a view of the site whose programs read this input.
func (s *site) withInput(manifests ...string) *site {
	view := *s
	view.Workspace = s.WithStdin("---\n" + strings.Join(manifests, "\n---\n") + "\n")
	return &view
}

// gc runs a pass through the command line, and returns each object's fate by name.
func (s *site) gc(flags ...string) map[string]gc.Change {
	s.t.Helper()
	var result gc.Result
	output := s.plugin(0, append([]string{"gc", "--settle=0s", "-o=json"}, flags...)...).Stdout
	s.must(json.Unmarshal([]byte(output), &result))
	if len(result.Warnings) > 0 {
		s.t.Errorf("gc warns: %q", result.Warnings)
	}
	return fates(&result)
}

// collect deletes at once whatever nothing names.
func (s *site) collect(flags ...string) map[string]gc.Change {
	s.t.Helper()
	return s.gc(append([]string{"--yes", "--grace=0s", "--orphans"}, flags...)...)
}

func fates(result *gc.Result) map[string]gc.Change {
	byName := map[string]gc.Change{}
	for _, change := range result.Changes {
		byName[change.Name] = change
	}
	return byName
}

// An interceptor comes between a pass and the real server, to make something
// happen at an exact point. It sees one request at a time, and may fail it.
type interceptor func(*http.Request) error

func (s *site) through(intercept interceptor) *rest.Config {
	var mutex sync.Mutex
	config := rest.CopyConfig(s.config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			mutex.Lock()
			err := intercept(request)
			mutex.Unlock()
			if err != nil {
				return nil, err
			}
			return next.RoundTrip(request)
		})
	})
	return config
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// collectThrough is collect in this process.
func (s *site) collectThrough(intercept interceptor) (map[string]gc.Change, error) {
	s.t.Helper()
	result, err := gc.Run(s.t.Context(), s.through(intercept), system.Real(), gc.Options{Namespace: s.namespace, Write: true, Orphans: true})
	if result == nil {
		s.t.Fatal(err)
	}
	return fates(result), err
}

// eventually waits until a condition has no complaint.
func (s *site) eventually(complaint func() error) {
	s.t.Helper()
	if err := await(complaint); err != nil {
		s.t.Fatal(err)
	}
}

func await(complaint func() error) error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(25 * time.Millisecond) {
		if err := complaint(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// existing returns the names of the site's ConfigMaps and Secrets, sorted.
func (s *site) existing() []string {
	s.t.Helper()
	configMaps, err := s.kube.CoreV1().ConfigMaps(s.namespace).List(s.t.Context(), metav1.ListOptions{FieldSelector: "metadata.name!=kube-root-ca.crt"})
	s.must(err)
	secrets, err := s.kube.CoreV1().Secrets(s.namespace).List(s.t.Context(), metav1.ListOptions{})
	s.must(err)
	var names []string
	for _, object := range configMaps.Items {
		names = append(names, object.Name)
	}
	for _, object := range secrets.Items {
		names = append(names, object.Name)
	}
	slices.Sort(names)
	return names
}

func (s *site) wantExactly(names ...string) {
	s.t.Helper()
	if err := sameNames(s.existing(), names); err != nil {
		s.t.Fatal(err)
	}
}

func sameNames(got, want []string) error {
	if lost, extra := without(want, got), without(got, want); len(lost)+len(extra) > 0 {
		return fmt.Errorf("missing: %q; left over: %q", lost, extra)
	}
	return nil
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

func (s *site) wantFate(change gc.Change, action gc.Action, reason string) {
	s.t.Helper()
	if change.Action != action || !strings.Contains(change.Reason, reason) {
		s.t.Errorf("%s: %s (%s), want %s (%s)", change.Name, change.Action, change.Reason, action, reason)
	}
}

// wantLine wants a line of the output to hold all the parts.
func (s *site) wantLine(output string, parts ...string) {
	s.t.Helper()
	for line := range strings.Lines(output) {
		if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) }) {
			return
		}
	}
	s.t.Errorf("no line has %q in:\n%s", parts, output)
}

// allow grants a user of the test's own some RBAC rules, across the cluster or
// in the namespace, and returns the flag that acts as that user.
func (s *site) allow(role, rules string) string {
	s.t.Helper()
	user := s.namespace + "-" + strings.ToLower(role)
	s.apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: %[1]s, metadata: {name: %[2]s}, rules: [%[3]s]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: %[1]sBinding, metadata: {name: %[2]s},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %[1]s, name: %[2]s}, subjects: [{kind: User, name: %[2]s}]}`, role, user, rules))
	s.eventually(func() error {
		if s.Try("kubectl", "auth", "can-i", "list", "configmaps", "--as", user).Code != 0 {
			return fmt.Errorf("%s has no access", user)
		}
		return nil
	})
	return "--as=" + user
}
