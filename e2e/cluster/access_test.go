package cluster

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/cluster/gc"
	"mintage.dev/mintage/internal/naming"
)

func TestKindThatMayNotBeListedStopsCollection(t *testing.T) {
	s := newSite(t)
	unused := s.put(configMap("app", "1"))
	groups := []string{`""`}
	all, err := s.kube.Discovery().ServerGroups()
	s.must(err)
	for _, group := range all.Groups {
		if group.Name != "" && group.Name != "example.com" {
			groups = append(groups, group.Name)
		}
	}
	user := s.allow("ClusterRole", fmt.Sprintf(`{apiGroups: [%s], resources: ["*"], verbs: ["*"]}, {apiGroups: [example.com], resources: [gadgets], verbs: [list]}`, strings.Join(groups, ", ")))

	for _, flags := range [][]string{{"--grace=0s"}, {"--grace=1h"}, {"--grace=0s", "--ignore-kind=gadgets"}} {
		result := s.plugin(1, append([]string{"gc", "--yes", "--orphans", user}, flags...)...)
		s.wantLine(result.Stderr, "can't list widgets.example.com", "nothing is deleted", "--ignore-kind")
		s.wantLine(result.Stdout, "keep", unused)
	}
	if mark := s.get("ConfigMap", unused).Meta.Annotations[naming.AnnotationUnusedSince]; mark != "" {
		t.Errorf("a pass that could not see every kind marked the object at %s", mark)
	}

	// A kind that is ignored but can be listed still counts.
	named := s.put(configMap("named", "1"))
	s.apply(widget("user", "{source: "+named+"}"))
	s.wantFate(s.gc("--ignore-kind=widgets")[named], gc.Keep, "widget/user")
	s.kubectl("delete", "widget/user")

	s.collect(user, "--ignore-kind=Widget")
	s.wantExactly()
}

func TestPartialDiscoveryStopsCollection(t *testing.T) {
	s := newQuietSite(t)
	unused := s.put(configMap("app", "1"))
	// Its Service doesn't exist, so the API server reports the group without calling anything.
	s.apply(fmt.Sprintf(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.broken.example.com},
  spec: {group: broken.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: %s, name: absent}}}`, s.namespace))
	awaitDiscovery := func(partial bool) {
		s.eventually(func() error {
			if _, err := s.kube.Discovery().ServerPreferredResources(); (err != nil) != partial {
				return fmt.Errorf("discovery answers %w", err)
			}
			return nil
		})
	}
	defer func() {
		s.kubectl("delete", "apiservice/v1.broken.example.com")
		awaitDiscovery(false)
	}()
	awaitDiscovery(true)

	s.wantLine(s.plugin(1, "gc", "--yes", "--orphans", "--grace=0s").Stderr, "can't list *.broken.example.com")
	s.wantExactly(unused)
	s.collect("--ignore-kind=*.broken.example.com")
	s.wantExactly()
}

func TestTenantOfOneNamespace(t *testing.T) {
	s := newSite(t)
	used, unused := configMap("app", "1"), s.put(secret("app", "1"))
	s.roll("Deployment", "web", used)
	user := s.allow("Role", `{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}`)

	status := s.plugin(0, "status", user)
	s.wantLine(status.Stdout, "in use", "deployment/web")
	s.wantLine(status.Stderr, "holders outside "+s.namespace+" are not shown")
	s.plugin(0, "check", user)
	s.wantLine(s.plugin(1, "check", "-A", user).Stderr, "can't list")

	s.wantLine(s.plugin(1, "gc", "--yes", "--orphans", "--grace=0s", user).Stderr, "--namespace-only")
	s.wantExactly(used.Meta.Name, unused)
	s.collect(user, "--namespace-only")
	s.wantExactly(used.Meta.Name)
}

func TestAdviceToATenantLeavesOutWhatWasGiven(t *testing.T) {
	s := newSite(t)
	s.put(secret("app", "1"))
	user := s.allow("Role", `{apiGroups: [""], resources: [configmaps, secrets], verbs: ["*"]}`)
	s.wantLine(s.plugin(1, "gc", "--namespace-only", user).Stderr, "get access, or skip a kind with --ignore-kind")
}

func TestSecretDataIsReadOnlyBeforeSomethingGoes(t *testing.T) {
	s := newSite(t)
	s.roll("Deployment", "web", secret("db", "1"))
	var reads, unpaged int
	count := func(request *http.Request) error {
		if strings.Contains(request.URL.Path, "/secrets") && !strings.Contains(request.Header.Get("Accept"), "PartialObjectMetadata") {
			reads++
		}
		if strings.HasSuffix(request.URL.Path, "/secrets") && !request.URL.Query().Has("limit") {
			unpaged++
		}
		return nil
	}
	if _, err := s.collectThrough(count); err != nil || reads > 0 {
		t.Errorf("with nothing to collect, gc read Secrets %d times (%v)", reads, err)
	}
	s.put(configMap("unused", "1"))
	if _, err := s.collectThrough(count); err != nil || reads == 0 || unpaged > 0 {
		t.Errorf("with something to collect, gc read Secrets %d times, %d of them unpaged (%v)", reads, unpaged, err)
	}
}

func TestUserOnALaterPageCounts(t *testing.T) {
	s := newSite(t)
	var used []string
	for i := range 5 {
		used = append(used, s.put(configMap("app", fmt.Sprint(i))))
		s.must(s.tryApply(fmt.Sprintf("{apiVersion: v1, kind: ServiceAccount, metadata: {name: user-%d, annotations: {uses: %s}}}", i, used[i])))
	}
	s.put(configMap("last", "unused"))
	_, err := s.collectThrough(func(request *http.Request) error {
		if query := request.URL.Query(); query.Has("limit") && (strings.HasSuffix(request.URL.Path, "/serviceaccounts") || query.Has("labelSelector")) {
			query.Set("limit", "3")
			request.URL.RawQuery = query.Encode()
		}
		return nil
	})
	s.must(err)
	s.wantExactly(used...)
}
