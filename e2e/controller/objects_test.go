package controller

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// patience is only ever used up by a test that fails.
const patience = 60 * time.Second

// objects reads and changes the objects of one namespace, and waits for them to change.
type objects struct {
	t         *testing.T
	namespace string
	admin     client.Client
}

func (o objects) check(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

// create is for where it doesn't matter how objects arrive: kubectl is slow to start.
func (o objects) create(manifests ...string) {
	o.t.Helper()
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(strings.Join(manifests, "\n---\n")))
	for {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(object)
		if errors.Is(err, io.EOF) {
			return
		}
		o.check(err)
		object.SetNamespace(o.namespace)
		o.check(o.admin.Create(o.t.Context(), object))
	}
}

// blank takes an object as Kind/name.
func (o objects) blank(object string) *unstructured.Unstructured {
	kind, name, _ := strings.Cut(object, "/")
	apiVersions := map[string]string{
		"Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "CronJob": "batch/v1", "Job": "batch/v1",
		"Widget": "example.com/v1", "Lease": "coordination.k8s.io/v1", "ControllerRevision": "apps/v1",
	}
	blank := &unstructured.Unstructured{}
	blank.SetAPIVersion(cmp.Or(apiVersions[kind], "v1"))
	blank.SetKind(kind)
	blank.SetNamespace(o.namespace)
	blank.SetName(name)
	return blank
}

// get returns an empty object if there is none.
func (o objects) get(object string) *unstructured.Unstructured {
	o.t.Helper()
	found := o.blank(object)
	err := o.admin.Get(o.t.Context(), client.ObjectKeyFromObject(found), found)
	if apierrors.IsNotFound(err) {
		return &unstructured.Unstructured{}
	}
	o.check(err)
	return found
}

func (o objects) exists(object string) bool {
	o.t.Helper()
	return o.get(object).Object != nil
}

// field returns what a JSONPath selects, as kubectl would print it.
func (o objects) field(object, path string) string {
	o.t.Helper()
	selector := jsonpath.New("").AllowMissingKeys(true)
	o.check(selector.Parse("{" + path + "}"))
	var text strings.Builder
	o.check(selector.Execute(&text, o.get(object).Object))
	return text.String()
}

// patch merges JSON into an object.
func (o objects) patch(object, format string, args ...any) {
	o.t.Helper()
	o.check(o.admin.Patch(o.t.Context(), o.blank(object), client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))))
}

func (o objects) delete(object string) {
	o.t.Helper()
	o.check(o.admin.Delete(o.t.Context(), o.blank(object)))
}

func (o objects) eventually(what string, holds func() bool) {
	o.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			o.t.Fatalf("never happened: %s", what)
		}
	}
}

func (o objects) awaitField(object, path, want string) {
	o.t.Helper()
	o.eventually(fmt.Sprintf("%s has %s = %q", object, path, want), func() bool { return o.field(object, path) == want })
}

func (o objects) wantField(object, path, want string) {
	o.t.Helper()
	if got := o.field(object, path); got != want {
		o.t.Errorf("%s has %s = %q, want %q", object, path, got, want)
	}
}

// events returns the controller's Events about an object.
func (o objects) events(object string) []corev1.Event {
	o.t.Helper()
	var list corev1.EventList
	o.check(o.admin.List(o.t.Context(), &list, client.InNamespace(o.namespace)))
	return slices.DeleteFunc(list.Items, func(event corev1.Event) bool {
		return event.Source.Component != "mintage-controller" || event.InvolvedObject.Kind+"/"+event.InvolvedObject.Name != object
	})
}

func (o objects) awaitWarning(object, reason, words string) (event corev1.Event) {
	o.t.Helper()
	o.eventually(fmt.Sprintf("%s has a %s Event that says %q", object, reason, words), func() bool {
		for _, event = range o.events(object) {
			if event.Type == corev1.EventTypeWarning && event.Reason == reason && strings.Contains(event.Message, words) {
				return true
			}
		}
		return false
	})
	return event
}

func (o objects) wantNoEvents(object string) {
	o.t.Helper()
	for _, event := range o.events(object) {
		o.t.Errorf("%s has an Event: %s: %s", object, event.Reason, event.Message)
	}
}
