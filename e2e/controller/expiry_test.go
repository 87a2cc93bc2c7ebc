package controller

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"mintage.dev/mintage/internal/testenv"
)

func TestCertificatesHaveAMetric(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	end := time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC)
	generated := func(kind, field, value string) string {
		return fmt.Sprintf(`
apiVersion: v1
kind: %s
metadata: {name: tls-2456789bcd, labels: {mintage.dev/generated: "true"}, annotations: {mintage.dev/hash: 2456789bcd}}
%s: {ca.crt: %q, password: planted}`, kind, field, value)
	}
	certificate := testenv.Certificate(t, end)
	s.create(generated("Secret", "stringData", certificate), generated("ConfigMap", "data", certificate), secret("by-hand", fmt.Sprintf("ca.crt: %q", certificate)))
	r := replica{metrics: s.freeAddress()}
	r.process = s.start(s.install("secrets"), "--metrics-address", r.metrics)
	series := func(kind string, end time.Time) string {
		return fmt.Sprintf(`mintage_certificate_expiration_timestamp_seconds{key="ca.crt",kind=%q,name="tls-2456789bcd",namespace=%q,plain_name="tls"} %g`,
			kind, s.namespace, float64(end.Unix()))
	}
	s.awaitMetric(r, series("Secret", end))
	s.awaitMetric(r, series("ConfigMap", end))

	later := end.AddDate(1, 0, 0)
	s.patch("ConfigMap/tls-2456789bcd", `{"data": {"ca.crt": %q}}`, testenv.Certificate(t, later))
	s.awaitMetric(r, series("ConfigMap", later))
	s.delete("Secret/tls-2456789bcd")
	s.eventually("one series is left", func() bool {
		return strings.Count(fetch(r.metrics, "/metrics"), "\nmintage_certificate_") == 1
	})
	if read := r.matching(func(r request) bool { return r.method == http.MethodGet && strings.HasSuffix(r.path, "/by-hand") }); len(read) > 0 {
		t.Errorf("the controller read a Secret that is not generated: %v", read)
	}
}
