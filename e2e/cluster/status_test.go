package cluster

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"mintage.dev/mintage/internal/cluster/status"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/testenv"
)

func hashOf(c *config) string { return c.Meta.Annotations[naming.AnnotationHash] }

func TestStatus(t *testing.T) {
	s := newSite(t)
	s.wantLine(s.plugin(0, "status").Stderr, "No generated objects in namespace "+s.namespace)

	forgotten, previous, current, next := configMap("app", "0"), configMap("app", "1"), configMap("app", "2"), configMap("app", "3")
	forgotten.Meta.Annotations[naming.UsedBy("ConfigMap", "apps", "Deployment", "web").Key] = ""
	master, byHand := secret("master", "1"), secret("", "1").handWritten("by-hand")
	master.Meta.Name = "master"
	s.put(forgotten)
	s.roll("Deployment", "web", previous, master, byHand)
	s.roll("Deployment", "web", current, master, byHand)
	testenv.NextSecond()
	s.put(next)

	table := s.plugin(0, "status").Stdout
	s.wantLine(table, "KIND", "NAME", "GENERATION", "AGE", "STATE", "HELD BY")
	s.wantLine(table, "ConfigMap", "app", hashOf(next), "newest")
	s.wantLine(table, "ConfigMap", "app", hashOf(current), "in use", "deployment/web")
	s.wantLine(table, "ConfigMap", "app", hashOf(previous), "rollback", "deployment/web (revision 1)")
	s.wantLine(table, "ConfigMap", "app", hashOf(forgotten), "unused")
	s.wantLine(table, "Secret", "master", "in use", "deployment/web")
	if strings.Count(table, "\n") != 6 {
		t.Errorf("want the five generated objects:\n%s", table)
	}
	s.wantLine(s.plugin(0, "status", "-A").Stdout, s.namespace, hashOf(next))

	var report status.Report
	s.must(json.Unmarshal([]byte(s.plugin(0, "status", "cm/"+previous.Meta.Name, "-o", "json").Stdout), &report))
	if len(report.Rows) != 1 || report.Rows[0].State != status.Rollback || report.Rows[0].Plain != "app" ||
		len(report.Rows[0].Holders) != 1 || report.Rows[0].Holders[0].Workload.Name != "web" || report.Rows[0].Holders[0].Revision != 1 {
		t.Errorf("JSON: %+v", report)
	}

	s.kubectl("delete", "secret/by-hand")
	table = s.plugin(0, "status", "deploy/web").Stdout
	s.wantLine(table, hashOf(current), "in use")
	s.wantLine(table, hashOf(previous), "rollback", "revision 1")
	s.wantLine(table, hashOf(forgotten), "used before")
	s.wantLine(table, "by-hand", "missing", "in use")
	if strings.Contains(table, hashOf(next)) {
		t.Errorf("web never used the newest generation:\n%s", table)
	}
	s.wantLine(s.plugin(1, "status", "deployment", "absent").Stderr, `"absent" not found`)
	s.wantLine(s.plugin(1, "status", "nonsense/web").Stderr, `no kind "nonsense"`)
}

func TestStatusShowsASecretAsHolder(t *testing.T) {
	s := newSite(t)
	s.kubectl("create", "secret", "generic", "values", "--from-literal=config="+s.put(configMap("app", "1")))
	s.wantLine(s.plugin(0, "status").Stdout, "in use", "secret/values")
}

func TestStatusShowsWhenCertificatesEnd(t *testing.T) {
	s := newSite(t)
	now := time.Now().UTC().Truncate(time.Second)
	soon, late, past := now.Add((30*24+12)*time.Hour), now.AddDate(5, 0, 0), now.Add(-(10*24+12)*time.Hour)
	holding := func(plain string) *config {
		c := secret(plain, "1")
		c.Data["tls.crt"] = base64.StdEncoding.EncodeToString([]byte(testenv.Certificate(t, late) + testenv.Certificate(t, soon)))
		c.Data["ca.crt"] = base64.StdEncoding.EncodeToString([]byte(testenv.Certificate(t, late)))
		return c
	}
	s.roll("Deployment", "web", holding("tls"), secret("db", "1"))
	s.putSealed(holding("sealed"))
	s.put(configMap("trust", "# The old root\r\n"+strings.ReplaceAll(testenv.Certificate(t, past), "\n", "\r\n")))
	s.put(configMap("broken", "-----BEGIN CERTIFICATE-----\n"+encodedPassword+"\n-----END CERTIFICATE-----\n"))

	// Listing is all the access that it takes.
	table := s.plugin(0, "status", "--namespace-only", s.allow("Role", `{apiGroups: ["*"], resources: ["*"], verbs: [list]}`)).Stdout
	ends := soon.Format(time.DateOnly) + " (tls.crt, in 30d)"
	s.wantLine(table, "HELD BY", "CERTIFICATE ENDS")
	s.wantLine(table, "deployment/web", ends)
	s.wantLine(table, "SealedSecret", ends)
	s.wantLine(table, "trust", past.Format(time.DateOnly)+" (key, expired 10d ago)")
	if strings.Count(table, "(") != 3 {
		t.Errorf("want three objects with certificates:\n%s", table)
	}

	var report status.Report
	s.must(json.Unmarshal([]byte(s.plugin(0, "status", "deployment/web", "-o", "json").Stdout), &report))
	if got := report.Rows[1].Certificates; len(got) != 2 || got[0].Key != "ca.crt" || !got[0].NotAfter.Equal(late) || !got[1].NotAfter.Equal(soon) {
		t.Errorf("JSON: %+v", report)
	}
}

func TestCommandLine(t *testing.T) {
	s := newSite(t)
	for _, args := range []string{
		"collect", "gc extra", "gc --nonsense", "gc --grace=soon", "gc --grace=-1h", "gc --history=-1", "gc -A --namespace-only",
		"status -o yaml", "status web", "status -A deployment/web", "check -A -f -", "completion nonsense",
	} {
		if result := s.plugin(2, strings.Fields(args)...); result.Stdout != "" || !strings.Contains(result.Stderr, "--help") {
			t.Errorf("%s: %+v", args, result)
		}
	}
	s.wantLine(s.plugin(1, "gc", "--context=absent").Stderr, "absent")
	s.wantLine(s.kubectl("mintage", "--help"), "kubectl mintage [command]")
	s.wantLine(s.plugin(0, "version").Stdout, "kubectl-mintage ")
	s.wantLine(s.plugin(0, "completion", "bash").Stdout, "complete ", "kubectl-mintage")
	s.wantLine(s.plugin(0, "__complete", "gc", "--namespace", "").Stdout, s.namespace)
}
