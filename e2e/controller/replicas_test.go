package controller

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// A replica runs as deploy/ has it: for every namespace, and only while it leads.
type replica struct {
	*process
	health, metrics string
}

// leaseSeconds leaves a leader on a busy machine time to renew.
const leaseSeconds = 12

func (s *site) startReplica(in *installation, t *tap) replica {
	s.t.Helper()
	r := replica{health: s.freeAddress(), metrics: s.freeAddress()}
	r.process = s.startThrough(t, in, append(in.argsWithout("controller", "--metrics-address", "--health-address"),
		"--health-address", r.health, "--metrics-address", r.metrics, fmt.Sprintf("--lease-duration=%ds", leaseSeconds), s.trust())...)
	s.eventually("the replica is ready", func() bool { return fetch(r.health, "/readyz") == "ok" })
	return r
}

// portsTried counts the candidates, so that no two tests get the same port.
var portsTried atomic.Int32

// freeAddress stays below the ports that the system hands out and those of hack/control-plane,
// since one of them could be taken before the controller listens on it.
func (s *site) freeAddress() string {
	for {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", 10000+os.Getpid()%900*10+int(portsTried.Add(1))))
		if !errors.Is(err, syscall.EADDRINUSE) {
			s.check(err)
			s.check(listener.Close())
			return listener.Addr().String()
		}
	}
}

// fetch returns "" unless the answer is a success.
func fetch(address, path string) string {
	response, err := http.Get("http://" + address + path)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return ""
	}
	return string(body)
}

func (s *site) awaitMetric(r replica, line string) {
	s.t.Helper()
	s.eventually("the metrics have "+line, func() bool { return strings.Contains(fetch(r.metrics, "/metrics"), "\n"+line+"\n") })
}

func (r replica) renewals() int {
	return len(r.matching(func(r request) bool { return r.isLease() && r.method == http.MethodPut }))
}

// Its controllers serve every namespace, so this test runs before the parallel ones.
func TestASecondReplicaFinishesTheWorkAndThenRests(t *testing.T) {
	s := newSite(t)
	in := s.install("secrets")
	var teams []*site
	for range 12 {
		teams = append(teams, s.newTeam())
	}
	served := func() int {
		return len(slices.DeleteFunc(slices.Clone(teams), func(team *site) bool { return !team.exists(bundle) }))
	}

	stalling := s.newTap(in)
	stalling.stallAfter = 5
	leader := s.startReplica(in, stalling)
	s.awaitMetric(leader, `leader_election_master_status{name="mintage-controller"} 1`)
	second := s.startReplica(in, s.newTap(in))
	if fetch(second.health, "/healthz") != "ok" {
		t.Error("a replica that stands by is not healthy")
	}

	s.create(configMap("bundle", s.selector(), "ca: one"))
	s.eventually("the leader is stuck mid-work", func() bool { return served() > 0 && len(leader.writes()) > len(teams) })
	// More work, of every sort, and a problem that will last.
	s.create(configMap("app", "", "level: info"), secret("db", "a: b"),
		workload(web, `mintage.dev/follow: "configmap/app,secret/db"`, "ConfigMap/app", "Secret/db"), cronJob("report", "", "ConfigMap/absent"))
	if done, writes := served(), second.writes(); done == len(teams) || len(writes) > 0 {
		t.Fatalf("before the leader is killed, %d namespaces have a copy and the second replica wrote %v", done, writes)
	}
	leader.kill()

	s.eventually("every namespace has a copy", func() bool { return served() == len(teams) })
	s.awaitProvenance(true, "ConfigMap/"+s.awaitCopy(web, configMapField, "info"), "Secret/"+s.field(web, secretField))
	s.awaitMetric(second, `mintage_problems{reason="MissingDependency"} 1`)
	s.awaitMetric(second, `mintage_writes_total{controller="follow",verb="create"} 2`)

	// Changes that make every duty look again, and give none a reason to write.
	writes, renewals := len(second.writes()), second.renewals()
	for _, object := range []string{web, "CronJob/report", "ConfigMap/app", bundle, "Namespace/" + teams[0].namespace} {
		s.patch(object, `{"metadata": {"labels": {"touched": "yes"}}}`)
	}
	s.eventually("the Lease is renewed for some seconds", func() bool { return second.renewals() >= renewals+3 })
	if more := second.writes()[writes:]; len(more) > 0 {
		t.Errorf("at rest, the controller wrote: %v", more)
	}

	whole := second.matching(func(r request) bool {
		return r.method == http.MethodGet && !r.metadataOnly && (strings.HasSuffix(r.path, "/secrets") || strings.HasSuffix(r.path, "/configmaps"))
	})
	if len(whole) > 0 {
		t.Errorf("the controller lists or watches data: %v", whole)
	}

	if runtime.GOOS != "windows" {
		s.check(second.cmd.Process.Signal(syscall.SIGTERM))
		s.check(second.cmd.Wait())
		home := *s
		home.namespace = in.namespace
		home.wantField("Lease/mintage-controller", ".spec.holderIdentity", "")
	}
}
