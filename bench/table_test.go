package bench

import (
	"fmt"
	"os"
	"runtime"
	"testing"
	"text/tabwriter"
	"time"
)

// table collects the rows, to print them together at the end.
var table []string

func TestMain(m *testing.M) {
	m.Run()
	if len(table) == 0 || testing.Short() {
		return
	}
	fmt.Printf("\n%s, %s/%s, %d cores\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "WORK\tMINTAGE\tPEER\t\tRESULT\tTARGET\t")
	for _, line := range table {
		fmt.Fprintln(out, line)
	}
	out.Flush()
}

// A row compares the time of some work with a peer's.
type row struct {
	work, peer   string
	ours, theirs time.Duration
}

// atMost records a row whose target is a share or multiple of the peer's time.
func (r row) atMost(target float64) {
	ratio := r.ours.Seconds() / r.theirs.Seconds()
	r.record(fmt.Sprintf("%.3g× the time", ratio), fmt.Sprintf("at most %g×", target), ratio <= target)
}

// timesAsFast records a row whose target is a least speed-up over the peer.
func (r row) timesAsFast(target float64) {
	ratio := r.theirs.Seconds() / r.ours.Seconds()
	r.record(fmt.Sprintf("%.1f× as fast", ratio), fmt.Sprintf("at least %g×", target), ratio >= target)
}

func (r row) record(result, target string, met bool) {
	table = append(table, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s\t%s",
		r.work, duration(r.ours), r.peer, duration(r.theirs), result, target, verdict(met)))
}

// sizeAtMost records a row whose target is a limit on bytes.
func sizeAtMost(work string, size, megabytes int64) {
	table = append(table, fmt.Sprintf("%s\t%.1f MB\t\t\t\tat most %d MB\t%s",
		work, float64(size)/1e6, megabytes, verdict(size <= megabytes*1e6)))
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
