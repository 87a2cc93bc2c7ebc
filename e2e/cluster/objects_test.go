package cluster

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"mintage.dev/mintage/internal/naming"
)

// password is in every Secret, and must be in no output. Its length is a
// multiple of three, so that its base64 is a prefix of a longer value's.
const password = "plain-to-see"

var encodedPassword = base64.StdEncoding.EncodeToString([]byte(password))

// A config is a ConfigMap or Secret as Mintage makes it, for tests that need many or odd ones.
type config struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Meta       metav1.ObjectMeta `json:"metadata"`
	Type       string            `json:"type,omitempty"`
	Immutable  bool              `json:"immutable,omitempty"`
	Data       map[string]string `json:"data"`
}

func configMap(plain, value string) *config {
	return generated(plain, naming.Content{Kind: naming.ConfigMap, Data: map[string]string{"key": value}})
}

func secret(plain, value string) *config {
	encoded := base64.StdEncoding.EncodeToString([]byte(password + " " + value))
	return generated(plain, naming.Content{Kind: naming.Secret, Type: "Opaque", Data: map[string]string{"key": encoded}})
}

func generated(plain string, content naming.Content) *config {
	return &config{APIVersion: "v1", Kind: content.Kind, Type: content.Type, Data: content.Data, Meta: metav1.ObjectMeta{
		Name:        plain + "-" + content.Hash(),
		Labels:      map[string]string{naming.LabelGenerated: "true"},
		Annotations: map[string]string{naming.AnnotationHash: content.Hash(), naming.AnnotationGenerated: ""},
	}}
}

// handWritten returns the object under another name, and without our marks.
func (c *config) handWritten(name string) *config {
	c.Meta = metav1.ObjectMeta{Name: name}
	return c
}

func (c *config) String() string {
	manifest, _ := json.Marshal(c)
	return string(manifest)
}

// put applies an object, and returns its name.
func (s *site) put(c *config) string {
	s.t.Helper()
	s.must(s.tryApply(c.String()))
	return c.Meta.Name
}

// tryApply is a server-side apply of one built-in object that needs no process,
// and may be called from any goroutine.
func (s *site) tryApply(manifest string) error {
	var object unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(manifest), &object); err != nil {
		return err
	}
	request := s.at(s.kube.RESTClient().Patch(types.ApplyPatchType), object.GetKind(), object.GetName())
	return request.Param("fieldManager", "test").Param("force", "true").Body([]byte(manifest)).Do(s.t.Context()).Error()
}

// at aims a request at an object of the core, apps or bitnami.com group, or with no name at all of its kind.
func (s *site) at(request *rest.Request, kind, name string) *rest.Request {
	prefix := "/apis/apps/v1"
	switch kind {
	case "ConfigMap", "Secret", "ServiceAccount":
		prefix = "/api/v1"
	case "SealedSecret":
		prefix = "/apis/bitnami.com/v1alpha1"
	}
	return request.AbsPath(prefix, "namespaces", s.namespace, strings.ToLower(kind)+"s", name).SetHeader("Accept", "application/json")
}

func (s *site) tryGet(kind, name string, into any) error {
	body, err := s.at(s.kube.RESTClient().Get(), kind, name).DoRaw(s.t.Context())
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

func (s *site) get(kind, name string) *config {
	s.t.Helper()
	var c config
	s.must(s.tryGet(kind, name, &c))
	return &c
}

// podSpec uses ConfigMaps and Secrets whole.
func podSpec(configs ...*config) string {
	var sources []string
	for _, c := range configs {
		field := map[string]string{"ConfigMap": "configMapRef", "Secret": "secretRef"}[c.Kind]
		sources = append(sources, fmt.Sprintf("{%s: {name: %s}}", field, c.Meta.Name))
	}
	return fmt.Sprintf("{containers: [{name: app, image: app, envFrom: [%s]}]}", strings.Join(sources, ", "))
}

// workload is a Deployment, StatefulSet or DaemonSet that keeps three old
// revisions. It has no Pods, since nothing here could finish their rollout.
func workload(kind, name, podSpec string) string {
	replicas := "replicas: 0,"
	if kind == "DaemonSet" {
		replicas = ""
	}
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {%s revisionHistoryLimit: 3,
  selector: {matchLabels: {app: %[2]s}}, template: {metadata: {labels: {app: %[2]s}}, spec: %[4]s}}}`, kind, name, replicas, podSpec)
}

// roll applies a workload with its config, and waits for the new revision.
func (s *site) roll(kind, name string, configs ...*config) {
	s.t.Helper()
	s.must(s.tryRoll(kind, name, configs...))
}

func (s *site) tryRoll(kind, name string, configs ...*config) error {
	for _, c := range configs {
		if err := s.tryApply(c.String()); err != nil {
			return err
		}
	}
	if err := s.tryApply(workload(kind, name, podSpec(configs...))); err != nil {
		return err
	}
	return s.observed(kind, name)
}

// observed waits until a workload's controller has acted on its latest change.
func (s *site) observed(kind, name string) error {
	return await(func() error {
		var w struct {
			Metadata struct{ Generation int64 }
			Status   struct{ ObservedGeneration int64 }
		}
		if err := s.tryGet(kind, name, &w); err != nil || w.Status.ObservedGeneration == w.Metadata.Generation {
			return err
		}
		return fmt.Errorf("the controller has not seen %s %s", kind, name)
	})
}

// customKinds are kinds of our own, and stand-ins for those of other projects.
var customKinds = []struct{ group, version, kind, scope string }{
	{"example.com", "v1", "Widget", "Namespaced"},
	{"example.com", "v1", "Gadget", "Cluster"},
	{"kpt.dev", "v1", "ResourceGroup", "Namespaced"},
	{"kustomize.toolkit.fluxcd.io", "v1", "Kustomization", "Namespaced"},
	{"argoproj.io", "v1", "Application", "Namespaced"},
	{"bitnami.com", "v1alpha1", "SealedSecret", "Namespaced"},
}

var defineKinds sync.Once

// defineCustomKinds comes before any pass, so that all see the same kinds, and none that is half there.
func (s *site) defineCustomKinds() {
	s.t.Helper()
	defineKinds.Do(func() {
		var manifests []string
		for _, k := range customKinds {
			manifests = append(manifests, fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]s.%[2]s},
  spec: {group: %[2]s, scope: %[3]s, names: {kind: %[4]s, plural: %[1]s}, versions: [{name: %[5]s, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, strings.ToLower(k.kind)+"s", k.group, k.scope, k.kind, k.version))
		}
		s.apply(manifests...)
		s.AwaitCRDs()
	})
}

func widget(name, spec string) string {
	return fmt.Sprintf("{apiVersion: example.com/v1, kind: Widget, metadata: {name: %s}, spec: %s}", name, spec)
}
