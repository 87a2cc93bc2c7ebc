package cluster

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/cluster/gc"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/testenv"
)

// beforeDeleting runs an action just before the first deletion reaches the server.
func beforeDeleting(action func() error) interceptor {
	done := false
	return func(request *http.Request) error {
		if request.Method != http.MethodDelete || done {
			return nil
		}
		done = true
		return action()
	}
}

func TestObjectThatGainsAUserIsPutBack(t *testing.T) {
	s := newSite(t)
	settings, credentials := configMap("app", "old"), secret("db", "old")
	credentials.Immutable = true
	credentials.Meta.Annotations[naming.AnnotationUnusedSince] = "2020-01-01T00:00:00Z"
	s.apply(settings.String(), credentials.String(), configMap("other", "1").String())
	before := s.get("Secret", credentials.Meta.Name)
	testenv.NextSecond()

	fates, err := s.collectThrough(beforeDeleting(func() error {
		defer testenv.NextSecond()
		return errors.Join(
			s.tryApply(configMap("app", "new").String()),
			s.tryApply(workload("Deployment", "web", podSpec(settings, credentials))),
		)
	}))
	s.must(err)
	s.wantFate(fates[settings.Meta.Name], gc.Restore, "now named by deployment/web")
	s.wantFate(fates[credentials.Meta.Name], gc.Restore, "now named by deployment/web")
	newest := configMap("app", "new").Meta.Name
	s.wantExactly(settings.Meta.Name, credentials.Meta.Name, newest)

	after := s.get("Secret", credentials.Meta.Name)
	_, marked := after.Meta.Annotations[naming.AnnotationUnusedSince]
	if after.Meta.UID == before.Meta.UID || !maps.Equal(after.Data, before.Data) || !maps.Equal(after.Meta.Labels, before.Meta.Labels) || !after.Immutable || marked {
		t.Errorf("the Secret was not put back as it had been, less its mark: %+v", after.Meta)
	}
	// Its fields still belong to whoever applied them, so this is no conflict.
	settings.Meta.Annotations[naming.AnnotationGenerated] = "changed"
	s.apply(settings.String())

	// Putting it back did not make it the newest of its name.
	s.wantFate(s.gc("--grace=0s")[newest], gc.Keep, "newest")
}

func TestObjectThatChangesIsNotDeleted(t *testing.T) {
	s := newSite(t)
	c := configMap("app", "1")
	name := s.put(c)
	for what, change := range map[string]func() error{
		"labelled": func() error {
			c.Meta.Labels["team"] = "shop"
			return s.tryApply(c.String())
		},
		"made anew": func() error {
			return errors.Join(s.at(s.kube.RESTClient().Delete(), c.Kind, name).Do(t.Context()).Error(), s.tryApply(c.String()))
		},
	} {
		fates, err := s.collectThrough(beforeDeleting(change))
		if err != nil {
			t.Fatal(what, err)
		}
		s.wantFate(fates[name], gc.Keep, "changed during the pass")
		s.wantExactly(name)
	}
}

func TestAllIsPutBackIfTheSecondLookFails(t *testing.T) {
	s := newSite(t)
	name := s.put(secret("db", "1"))
	deleted := false
	fates, err := s.collectThrough(func(request *http.Request) error {
		deleted = deleted || request.Method == http.MethodDelete
		if deleted && strings.HasSuffix(request.URL.Path, "/cronjobs") {
			return errors.New("the network is down")
		}
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "can't list cronjobs.batch") {
		t.Errorf("error: %v", err)
	}
	s.wantFate(fates[name], gc.Restore, "can't tell")
	s.wantExactly(name)
}

func TestInterruptedPassStillLooksAgain(t *testing.T) {
	s := newSite(t)
	credentials := secret("db", "1")
	s.put(credentials)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	config := s.through(beforeDeleting(func() error {
		interrupt()
		return s.tryApply(workload("Deployment", "web", podSpec(credentials)))
	}))
	result, err := gc.Run(ctx, config, system.Real(), gc.Options{Namespace: s.namespace, Write: true, Orphans: true})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("error: %v", err)
	}
	s.wantFate(fates(result)[credentials.Meta.Name], gc.Restore, "deployment/web")
	s.wantExactly(credentials.Meta.Name)
}

func TestFailureToPutBackIsLoud(t *testing.T) {
	s := newSite(t)
	credentials := secret("db", "1")
	s.put(credentials)
	user := s.allow("Role", `{apiGroups: ["*"], resources: ["*"], verbs: [get, list, delete]}`)
	config := s.through(beforeDeleting(func() error { return s.tryApply(workload("Deployment", "web", podSpec(credentials))) }))
	config.Impersonate.UserName = strings.TrimPrefix(user, "--as=")
	_, err := gc.Run(t.Context(), config, system.Real(), gc.Options{Namespace: s.namespace, NamespaceOnly: true, Write: true, Orphans: true})
	if err == nil || !strings.Contains(err.Error(), credentials.Meta.Name) || !strings.Contains(err.Error(), "apply it again at once") {
		t.Errorf("error: %v", err)
	}
}
