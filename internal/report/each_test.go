package report_test

import (
	"slices"
	"testing"

	"mintage.dev/mintage/internal/report"
)

func TestEachLogsAsAPlainLoopDoes(t *testing.T) {
	work := func(n int, log *report.Log) {
		log.Warnf(report.Place{}, "once for all")
		log.Errorf(report.Place{}, "item %d", n)
	}
	var items []int
	var got, want report.Log
	for n := range 1000 {
		items = append(items, n)
		work(n, &want)
	}
	if report.Each(&got, items, work); !slices.Equal(got.Problems(), want.Problems()) {
		t.Errorf("got %v", got.Problems())
	}
}
