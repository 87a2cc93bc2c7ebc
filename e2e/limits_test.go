//go:build linux

package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

// underCaps runs a shell command in which no process gets more than some MiB of
// memory or 10 s of CPU time. Unlike wall time, that is fair on a busy machine.
// The cap on memory must be well above the peak: a run that is over it fails only now and then.
func underCaps(w *testenv.Workspace, mebibytes int, command string) testenv.Result {
	return underCapsOf(w, mebibytes, 10, command)
}

func underCapsOf(w *testenv.Workspace, mebibytes, cpuSeconds int, command string) testenv.Result {
	w.Need("mintage")
	return w.WithEnv("GOMAXPROCS=2").Try("bash", "-c", fmt.Sprintf("ulimit -d %d -t %d && %s", mebibytes<<10, cpuSeconds, command))
}

func checkRefusal(t *testing.T, got testenv.Result, limit string) {
	t.Helper()
	if got.Code != 1 || !strings.Contains(got.Stderr, limit) || strings.Contains(got.Stdout, "metadata") {
		t.Errorf("want status 1, no resources and %q; got %d\n%.500s\n%.500s", limit, got.Code, got.Stderr, got.Stdout)
	}
}

func TestLimitOnInputSize(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		mebibytes int
		command   string
	}{
		"one file":                {256, "truncate -s $((256 * 1024 * 1024 + 1)) a.yaml && mintage render a.yaml"},
		"files together":          {256, "truncate -s 100M a.yaml b.yaml c.yaml && mintage render ."},
		"a redirected file":       {256, "truncate -s 1G a.yaml && mintage < a.yaml"},
		"an endless stream":       {1024, "yes | mintage render -"},
		"an endless ResourceList": {1024, "yes | mintage"},
	} {
		t.Run(name, func(t *testing.T) {
			checkRefusal(t, underCaps(testenv.NewWorkspace(t), c.mebibytes, c.command), "limit of 256 MiB")
		})
	}
}

func TestLimitsOnStructure(t *testing.T) {
	t.Parallel()
	const (
		head     = "apiVersion: v1\nkind: A\n"
		flowHead = "{apiVersion: v1, kind: A"
		jsonHead = `{"apiVersion":"v1","kind":"A"`
		list     = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n"
		count    = "limit of 100,000 resources"
		depth    = "depth limit of 200"
		aliases  = "alias expansion is over the limit of ten times the input's size"
	)
	nested := func(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }
	doubling, merging := "a0: &a0 [x]", "a0: &a0 {x: y}"
	for i := 1; i <= 80; i++ {
		doubling += fmt.Sprintf(", a%d: &a%[1]d [*a%d, *a%[2]d]", i, i-1)
		merging += fmt.Sprintf(", a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}", i, i-1)
	}
	for name, c := range map[string]struct{ input, args, limit string }{
		"documents":               {strings.Repeat(head+"---\n", 100_001), "render -", count},
		"a million documents":     {strings.Repeat(head+"---\n", 1_000_000), "render in.yaml", count},
		"a million items":         {list + strings.Repeat("- "+flowHead+"}\n", 1_000_000), "", count},
		"a million JSON values":   {strings.Repeat(jsonHead+"}\n", 1_000_000), "render -", count},
		"a million JSON items":    {`{"apiVersion":"v1","kind":"List","items":[` + strings.Repeat(jsonHead+"},", 1_000_000) + "{}]}", "render -", count},
		"depth 201":               {head + "x: " + nested(200), "render .", depth},
		"a million levels":        {list + "- " + flowHead + ", x: " + nested(1_000_000) + "}", "", depth},
		"a million dashes":        {head + "x:\n" + strings.Repeat("- ", 1_000_000), "render -", depth},
		"a million JSON levels":   {jsonHead + `,"x":` + nested(1_000_000) + "}", "render -", depth},
		"depth through an alias":  {head + "a: &a " + nested(150) + "\nb: " + strings.Replace(nested(150), "[]", "[*a]", 1), "render -", depth},
		"doubling aliases":        {flowHead + ", " + doubling + "}", "render .", aliases},
		"doubling merges":         {list + "- " + flowHead + ", " + merging + "}", "", aliases},
		"aliases in a config":     {flowHead + ", " + doubling + "}", "render empty --config in.yaml", aliases},
		"one long value, aliased": {head + "a: &a " + strings.Repeat("x", 1<<20) + "\nb:\n" + strings.Repeat("- *a\n", 10_000), "render -", aliases},
	} {
		t.Run(name, func(t *testing.T) {
			w := testenv.NewWorkspace(t)
			w.Write("in.yaml", c.input)
			w.Write("empty/.keep", "")
			checkRefusal(t, underCaps(w, 512, "mintage "+c.args+" < in.yaml"), c.limit)
		})
	}
}

func TestLimitsOnSources(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ atLimit, over, farOver, limit string }{
		"a file":          {"files: [full]", "files: [over]", "files: [huge]", "limit of 1 MiB per source file"},
		"an env file":     {"envs: [full]", "envs: [over]", "envs: [huge]", "limit of 1 MiB per source file"},
		"password length": {"passwd: {K: 65536}", "passwd: {K: 65537}", "passwd: {K: {length: 99999999999999999999}}", "limit of 65,536"},
		"random bytes": {
			"template: {K: {pattern: '{b}', bytes: {b: 4096}}}",
			"template: {K: {pattern: '{b}', bytes: {b: 4097}}}",
			"template: {K: {pattern: '{b}', bytes: {b: {bytes: 9999999999}}}}",
			"limit of 4,096",
		},
		// A key at the limit takes up to minutes to find.
		"RSA bits": {"", "key: {K: {algorithm: rsa, bits: 8193}}", "key: {K: {algorithm: rsa, bits: 1000000}}", "limit of 8,192"},
	} {
		t.Run(name, func(t *testing.T) {
			w := testenv.NewWorkspace(t)
			w.Run("mintage", "store", "init", "--store", "store")
			w.Write("full", "K="+strings.Repeat("x", 1<<20-2))
			w.Run("truncate", "-s", "1048577", "over")
			w.Run("truncate", "-s", "8G", "huge")
			render := func(source string) testenv.Result {
				w.Write("mintage.yaml", "apiVersion: mintage.dev/v1\nkind: SecretGenerator\nmetadata: {name: s}\n"+source+"\n")
				return underCaps(w, 256, "mintage render . --store store")
			}
			before := w.Files("store")
			checkRefusal(t, render(c.over), c.limit)
			checkRefusal(t, render(c.farOver), c.limit)
			if !maps.Equal(w.Files("store"), before) {
				t.Error("a refused run changed the store")
			}
			if c.atLimit == "" {
				return
			}
			if got := render(c.atLimit); got.Code != 0 || !strings.Contains(got.Stdout, "kind: Secret\n") {
				t.Errorf("at the limit: status %d\n%.500s", got.Code, got.Stderr)
			}
		})
	}
}

func TestAsManyResourcesAsTheLimitAreRendered(t *testing.T) {
	t.Parallel()
	w := testenv.NewWorkspace(t)
	write := func(resources int) {
		var input strings.Builder
		for i := range resources {
			fmt.Fprintf(&input, "---\n{apiVersion: v1, kind: A, metadata: {name: a%d}}\n", i)
		}
		w.Write("in.yaml", input.String())
	}

	// This takes seconds, so the cap follows the machine's speed. Ten times the input
	// gets 40 times the CPU time, where quadratic work would need 100.
	write(10_000)
	tenth := w.WithEnv("GOMAXPROCS=2").Command("mintage", "render", "in.yaml")
	if err := tenth.Run(); err != nil {
		t.Fatal(err)
	}
	allowed := 40 * (tenth.ProcessState.UserTime() + tenth.ProcessState.SystemTime())

	write(100_000)
	got := underCapsOf(w, 1536, max(10, int(allowed.Seconds())), "mintage render - < in.yaml")
	if n := strings.Count(got.Stdout, "kind: A"); got.Code != 0 || n != 100_000 {
		t.Errorf("status %d, %d resources\n%.500s", got.Code, n, got.Stderr)
	}
}
