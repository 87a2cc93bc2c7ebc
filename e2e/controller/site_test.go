package controller

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"

	"mintage.dev/mintage/internal/testenv"
)

// A site is one test's namespace in the shared cluster, as its administrator sees it.
type site struct {
	*testenv.Workspace
	objects
	config *rest.Config
}

func TestMain(m *testing.M) {
	runtimelog.SetLogger(logr.Discard())
	m.Run()
}

func newSite(t *testing.T) *site {
	t.Helper()
	kubeconfig := testenv.SharedControlPlane(t)
	s := &site{objects: objects{t: t}, Workspace: testenv.NewWorkspace(t).WithEnv("KUBECONFIG=" + kubeconfig)}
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

func (s *site) kubectl(args ...string) {
	s.t.Helper()
	s.Run("kubectl", append(args, "--namespace", s.namespace)...)
}

func (s *site) apply(manifests string, flags ...string) {
	s.t.Helper()
	s.WithStdin(manifests).Run("kubectl", append([]string{"apply", "--validate=false", "--namespace", s.namespace, "-f", "-"}, flags...)...)
}
