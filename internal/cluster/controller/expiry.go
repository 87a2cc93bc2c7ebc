package controller

import (
	"context"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/census"
	"mintage.dev/mintage/internal/naming"
)

var expiryMetric = prometheus.NewDesc("mintage_certificate_expiration_timestamp_seconds",
	"When the first certificate under a key of a generated object ends.",
	[]string{"namespace", "kind", "name", "plain_name", "key"}, nil)

// expiryGauges is a prometheus.Collector. It holds a []prometheus.Metric for the
// ID of each object, so that a scrape never sees an object half updated.
type expiryGauges struct{ byObject sync.Map }

func (*expiryGauges) Describe(out chan<- *prometheus.Desc) { out <- expiryMetric }

func (g *expiryGauges) Collect(out chan<- prometheus.Metric) {
	for _, gauges := range g.byObject.Range {
		for _, gauge := range gauges.([]prometheus.Metric) {
			out <- gauge
		}
	}
}

// An expiryReader reads each generated object when it changes, and keeps only
// the times at which its certificates end.
type expiryReader struct{ *env }

func (r expiryReader) affected(_ context.Context, _ *view, id cluster.ID, object client.Object) ([]cluster.ID, error) {
	if !id.IsConfig() || !r.sees(id) || !isGenerated(object) {
		return nil, nil
	}
	return []cluster.ID{id}, nil
}

func (r expiryReader) reconcile(ctx context.Context, _ *view, id cluster.ID) error {
	live := blankWhole(coreKind(id.Kind))
	found, err := r.api.get(ctx, id, live)
	if err != nil {
		return err
	}
	if !found || !isGenerated(live) {
		r.metrics.expiries.byObject.Delete(id)
		return nil
	}
	plain, _ := census.SplitName(live)
	object := cluster.Object{Unstructured: *live, Kind: cluster.ConfigKind(id.Kind)}
	var gauges []prometheus.Metric
	for _, expiry := range object.Expiries() {
		gauges = append(gauges, prometheus.MustNewConstMetric(expiryMetric, prometheus.GaugeValue,
			float64(expiry.NotAfter.Unix()), id.Namespace, id.Kind, id.Name, plain, expiry.Key))
	}
	r.metrics.expiries.byObject.Store(id, gauges)
	return nil
}

func isGenerated(object client.Object) bool {
	return object.GetLabels()[naming.LabelGenerated] == "true"
}
