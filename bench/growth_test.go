package bench

import (
	"fmt"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

// A shape is a package that grows in one direction.
type shape struct {
	name, work string
	size       int
	write      func(w *testenv.Workspace, n int)
	// mark is a text that the rendered package has n times.
	mark string
}

var shapes = []shape{
	{"Globs", "generators that glob one folder", 5000, func(w *testenv.Workspace, n int) {
		w.Write("mintage.yaml", configHeader+"configMapGenerator:\n"+repeat(n, func(i int) string {
			w.Write(fmt.Sprintf("files/app-%d.conf", i), "on")
			return fmt.Sprintf("- name: config-%d\n  files: [files/app-%[1]d.*]\n", i)
		}))
	}, `.conf: "on"`},
	{"Placeholders", "placeholders in one resource", 10_000, func(w *testenv.Workspace, n int) {
		w.Write("mintage.yaml", configHeader+configMapGenerators(1))
		w.Write("app.yaml", deployment(0, 0)+"        args:\n"+strings.Repeat("        - --config=$(mintage:configmap/config-0)\n", n))
	}, "--config=config-0-"},
	{"Keys", "minted keys in one Secret", 5000, func(w *testenv.Workspace, n int) {
		w.Write("mintage.yaml", passwordsConfig(1)+repeat(n, func(i int) string { return fmt.Sprintf("    KEY_%d: 32\n", i) }))
	}, "\n  KEY_"},
	{"Generators", "generators", 10_000, func(w *testenv.Workspace, n int) {
		w.Write("mintage.yaml", configHeader+configMapGenerators(n))
	}, "SHARD: shard-"},
}

// BenchmarkGrowth renders each shape in place, beside a tenth of it. Each first
// run gets a new package, and the later runs take the last of those.
func BenchmarkGrowth(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			n := scaled(s.size)
			compare := func(run string, large, small func() cost) {
				ours, peer := alternate(5, large, small)
				row{fmt.Sprintf("%d %s, %s in place, CPU time", n, s.work, run), fmt.Sprintf("itself on %d", n/10), ours.cpu, peer.cpu}.atMost(12)
			}
			var large, small func() cost
			compare("first run",
				func() cost { large = s.inPlace(b, n); return large() },
				func() cost { small = s.inPlace(b, max(n/10, 1)); return small() })
			compare("later runs", large, small)
		})
	}
}

// inPlace writes a package of the shape, and returns a side that renders it.
func (s shape) inPlace(b *testing.B, n int) func() cost {
	w := testenv.NewWorkspace(b)
	w = w.WithEnv("MINTAGE_STORE=" + w.Path("store"))
	w.Run("mintage", "store", "init", "store")
	s.write(w.In("package"), n)
	return func() cost {
		c, _ := measure(b, w.Command("mintage", "render", "--in-place", "package"))
		marks := 0
		for _, content := range w.Files("package") {
			marks += strings.Count(content, s.mark)
		}
		if marks != n {
			b.Fatalf("the package has %q %d times, want %d", s.mark, marks, n)
		}
		return c
	}
}
