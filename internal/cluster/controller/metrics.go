package controller

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
)

// meters are our own metrics. controller-runtime adds those of queues, requests and the Lease.
type meters struct {
	writes, collected *prometheus.CounterVec
	problems          *prometheus.GaugeVec
	lastCollection    prometheus.Gauge
	expiries          expiryGauges
}

func newMeters() *meters {
	return &meters{
		writes: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "mintage_writes_total", Help: "Objects written by history, follow and distribution.",
		}, []string{"controller", "verb"}),
		collected: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "mintage_gc_changes_total", Help: "Generations that collection marked, unmarked, deleted or restored.",
		}, []string{"action"}),
		problems: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "mintage_problems", Help: "Problems that raised an Event and still stand.",
		}, []string{"reason"}),
		lastCollection: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "mintage_gc_last_success_timestamp_seconds", Help: "When a pass of collection last ended without an error.",
		}),
	}
}

func (m *meters) register(with prometheus.Registerer) error {
	return errors.Join(with.Register(m.writes), with.Register(m.collected), with.Register(m.problems), with.Register(m.lastCollection),
		with.Register(&m.expiries))
}
