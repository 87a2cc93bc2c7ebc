package bench

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

func BenchmarkPairs(b *testing.B) {
	n := scaled(1000)
	w := testenv.NewWorkspace(b)
	deployments := repeat(n, func(i int) string { return "---\n" + deployment(i, i) })
	w.Write("ours/apps.yaml", deployments)
	w.Write("ours/mintage.yaml", configHeader+configMapGenerators(n))
	w.Write("peer/apps.yaml", deployments)
	w.Write("peer/kustomization.yaml", "resources: [apps.yaml]\n"+configMapGenerators(n))

	side := sameNames(b, w, n)
	ours, peer := alternate(3, side("mintage", "render", "ours"), side("kustomize", "build", "peer"))
	row{fmt.Sprintf("%d generator-and-Deployment pairs", n), "kustomize's generators", ours.wall, peer.wall}.timesAsFast(150)
}

func BenchmarkKustomization(b *testing.B) {
	n := scaled(300)
	w := testenv.NewWorkspace(b)
	w.Write("base/apps.yaml", repeat(n, func(i int) string { return "---\n" + deployment(i, i) }))
	w.Write("base/kustomization.yaml", "resources: [apps.yaml]\n"+configMapGenerators(n))
	w.Write("prod/kustomization.yaml", "resources: [../base]\nnamespace: shop\nlabels: [{pairs: {env: prod}}]\n")

	side := sameNames(b, w, n)
	ours, peer := alternate(5, side("mintage", "render", "-k", "prod"), side("kustomize", "build", "prod"))
	row{fmt.Sprintf("render -k of an overlay with %d pairs", n), "kustomize build", ours.wall, peer.wall}.atMost(1.2)
}

// sameNames makes the sides of a row whose output is n pairs. Every run must give
// every reference the same name.
func sameNames(b *testing.B, w *testenv.Workspace, n int) func(program string, args ...string) func() cost {
	var first []string
	return func(program string, args ...string) func() cost {
		return func() cost {
			c, output := measure(b, w.Command(program, args...))
			names := rewritten(b, output, n, n)
			if first == nil {
				first = names
			}
			if !slices.Equal(names, first) {
				b.Fatalf("%s gave other names than the first run", program)
			}
			return c
		}
	}
}

func BenchmarkWorkloads(b *testing.B) {
	n := scaled(10_000)
	w, noop := testenv.NewWorkspace(b), testenv.Binary(b, "noop")

	// Ten workloads share each ConfigMap.
	prepare := func(workloads int) (file string, run func() cost) {
		resources := make([]string, workloads)
		for i := range resources {
			resources[i] = deployment(i, i/10)
		}
		file = w.Path(fmt.Sprint(workloads, ".yaml"))
		w.Write(file, resourceList(configHeader+configMapGenerators(workloads/10), resources))
		return file, func() cost {
			c, output := measure(b, reading(b, file, w.Command("mintage")))
			rewritten(b, output, workloads, workloads/10)
			return c
		}
	}
	input, large := prepare(n)
	_, small := prepare(n / 10)
	work := fmt.Sprintf("%d workloads rewritten", n)

	ours, peer := alternate(3, large, func() cost {
		c, output := measure(b, reading(b, input, w.Command(noop)))
		if got := strings.Count(output, "kind: Deployment\n"); got != n {
			b.Fatalf("the peer passed on %d of %d Deployments", got, n)
		}
		return c
	})
	row{work + ", CPU time", "a function that does nothing", ours.cpu, peer.cpu}.atMost(0.2)
	sizeAtMost(work+", peak memory", ours.peak, 200)

	ours, peer = alternate(5, large, small)
	row{work, fmt.Sprintf("itself on %d", n/10), ours.wall, peer.wall}.atMost(12)
}

// rewritten checks that the output has so many references to hashed names, and
// the ConfigMaps that they name. It returns the references, sorted.
func rewritten(b *testing.B, output string, references, configMaps int) []string {
	b.Helper()
	var used, made []string
	for _, match := range regexp.MustCompile(`(configMapRef:\s+)?name: (config-\d+-\w{10})\n`).FindAllStringSubmatch(output, -1) {
		if match[1] != "" {
			used = append(used, match[2])
		} else {
			made = append(made, match[2])
		}
	}
	slices.Sort(used)
	slices.Sort(made)
	if len(used) != references || len(made) != configMaps || !slices.Equal(slices.Compact(slices.Clone(used)), made) {
		b.Fatalf("got %d rewritten references and %d ConfigMaps, want %d and %d that match", len(used), len(made), references, configMaps)
	}
	return used
}
