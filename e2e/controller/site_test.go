package controller

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/controller-runtime/pkg/client"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"

	"mintage.dev/mintage/internal/testenv"
)

// patience is only ever used up by a test that fails.
const patience = 60 * time.Second

// A site is one test's namespace in the shared cluster, as its administrator sees it.
type site struct {
	*testenv.Workspace
	t         *testing.T
	namespace string
	config    *rest.Config
	admin     client.Client
}

func TestMain(m *testing.M) {
	runtimelog.SetLogger(logr.Discard())
	m.Run()
}

func newSite(t *testing.T) *site {
	t.Helper()
	kubeconfig := testenv.SharedControlPlane(t)
	s := &site{t: t, Workspace: testenv.NewWorkspace(t).WithEnv("KUBECONFIG=" + kubeconfig)}
	var err error
	s.config, err = clientcmd.BuildConfigFromFlags("", kubeconfig)
	s.check(err)
	s.config.QPS, s.config.WarningHandler = -1, rest.NoWarnings{}
	s.admin, err = client.New(s.config, client.Options{})
	s.check(err)
	return s.newNamespace(nil)
}

// newNamespace returns the site of another namespace.
func (s *site) newNamespace(labels map[string]string) *site {
	s.t.Helper()
	other := *s
	other.namespace = "test-" + strings.ToLower(rand.Text()[:10])
	s.check(s.admin.Create(s.t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: other.namespace, Labels: labels}}))
	return &other
}

func (s *site) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) kubectl(args ...string) {
	s.t.Helper()
	s.Run("kubectl", append(args, "--namespace", s.namespace)...)
}

func (s *site) apply(manifests string, flags ...string) {
	s.t.Helper()
	s.WithStdin(manifests).Run("kubectl", append([]string{"apply", "--validate=false", "--namespace", s.namespace, "-f", "-"}, flags...)...)
}

// create is for where it doesn't matter how objects arrive: kubectl is slow to start.
func (s *site) create(manifests ...string) {
	s.t.Helper()
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(strings.Join(manifests, "\n---\n")))
	for {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(object)
		if errors.Is(err, io.EOF) {
			return
		}
		s.check(err)
		object.SetNamespace(s.namespace)
		s.check(s.admin.Create(s.t.Context(), object))
	}
}

// blank takes an object as Kind/name.
func (s *site) blank(object string) *unstructured.Unstructured {
	kind, name, _ := strings.Cut(object, "/")
	apiVersions := map[string]string{
		"Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "CronJob": "batch/v1", "Job": "batch/v1",
		"Widget": "example.com/v1", "Lease": "coordination.k8s.io/v1", "ControllerRevision": "apps/v1",
	}
	blank := &unstructured.Unstructured{}
	blank.SetAPIVersion(cmp.Or(apiVersions[kind], "v1"))
	blank.SetKind(kind)
	blank.SetNamespace(s.namespace)
	blank.SetName(name)
	return blank
}

// get returns an empty object if there is none.
func (s *site) get(object string) *unstructured.Unstructured {
	s.t.Helper()
	found := s.blank(object)
	err := s.admin.Get(s.t.Context(), client.ObjectKeyFromObject(found), found)
	if apierrors.IsNotFound(err) {
		return &unstructured.Unstructured{}
	}
	s.check(err)
	return found
}

func (s *site) exists(object string) bool {
	s.t.Helper()
	return s.get(object).Object != nil
}

// field returns what a JSONPath selects, as kubectl would print it.
func (s *site) field(object, path string) string {
	s.t.Helper()
	selector := jsonpath.New("").AllowMissingKeys(true)
	s.check(selector.Parse("{" + path + "}"))
	var text strings.Builder
	s.check(selector.Execute(&text, s.get(object).Object))
	return text.String()
}

// patch merges JSON into an object.
func (s *site) patch(object, format string, args ...any) {
	s.t.Helper()
	s.check(s.admin.Patch(s.t.Context(), s.blank(object), client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))))
}

func (s *site) delete(object string) {
	s.t.Helper()
	s.check(s.admin.Delete(s.t.Context(), s.blank(object)))
}

func (s *site) eventually(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("never happened: %s", what)
		}
	}
}

func (s *site) awaitField(object, path, want string) {
	s.t.Helper()
	s.eventually(fmt.Sprintf("%s has %s = %q", object, path, want), func() bool { return s.field(object, path) == want })
}

func (s *site) wantField(object, path, want string) {
	s.t.Helper()
	if got := s.field(object, path); got != want {
		s.t.Errorf("%s has %s = %q, want %q", object, path, got, want)
	}
}

// events returns the controller's Events about an object.
func (s *site) events(object string) []corev1.Event {
	s.t.Helper()
	var list corev1.EventList
	s.check(s.admin.List(s.t.Context(), &list, client.InNamespace(s.namespace)))
	return slices.DeleteFunc(list.Items, func(event corev1.Event) bool {
		return event.Source.Component != "mintage-controller" || event.InvolvedObject.Kind+"/"+event.InvolvedObject.Name != object
	})
}

func (s *site) awaitWarning(object, reason, words string) (event corev1.Event) {
	s.t.Helper()
	s.eventually(fmt.Sprintf("%s has a %s Event that says %q", object, reason, words), func() bool {
		for _, event = range s.events(object) {
			if event.Type == corev1.EventTypeWarning && event.Reason == reason && strings.Contains(event.Message, words) {
				return true
			}
		}
		return false
	})
	return event
}

func (s *site) wantNoEvents(object string) {
	s.t.Helper()
	for _, event := range s.events(object) {
		s.t.Errorf("%s has an Event: %s: %s", object, event.Reason, event.Message)
	}
}
