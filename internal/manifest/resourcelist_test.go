package manifest_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	kubeyaml "sigs.k8s.io/yaml"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

const listHead = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n"

func readList(input string) (*manifest.List, error) {
	var log report.Log
	return manifest.ReadList(strings.NewReader(input), &log), log.Err()
}

func workloads(n int) string {
	var s strings.Builder
	for i := range n {
		fmt.Fprintf(&s, `- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web-%[1]d # its name
    annotations:
      internal.config.kubernetes.io/path: 'web-%[1]d.yaml'
  spec:
    selector:
      matchLabels: {app: web-%[1]d}
    template:
      spec:
        containers:
        # the only one
        - name: web
          image: "web:1.0"
          command:
          - |
            echo hello
          envFrom:
          - configMapRef:
              name: settings
`, i)
	}
	return s.String()
}

func TestResourceListComesOutAsItWentIn(t *testing.T) {
	const tail = "functionConfig:\n  kind: ConfigMap\nresults:\n- message: from before\n  severity: info\n"
	for _, items := range []string{"items: []\n", "items:\n" + workloads(2), "items:\n" + workloads(500)} {
		list, err := readList(listHead + items + tail)
		must(t, err)
		var out strings.Builder
		must(t, manifest.WriteList(&out, list))
		if out.String() != listHead+items+tail {
			t.Errorf("got\n%.2000s", out.String())
		}
	}
}

func TestOneResourceIsABareConfig(t *testing.T) {
	list, err := readList(resource("Secret", "a"))
	must(t, err)
	if !list.Bare || list.FunctionConfig.GetName() != "a" {
		t.Errorf("got %+v", list)
	}
}

func TestBadResourceLists(t *testing.T) {
	for input, want := range map[string]string{
		"# nothing\n":                       "the input is empty",
		listHead + "---\n" + listHead:       "several documents",
		"hunter2":                           "has no kind",
		listHead + "items: hunter2":         "items is not a list",
		listHead + "items: [hunter2]":       "items[0] is not a mapping",
		listHead + "functionConfig: [a]":    "functionConfig is not a mapping",
		listHead + "results: hunter2":       "results is not a list",
		listHead + "items: [metadata: x]":   "metadata is not a mapping",
		listHead + "Items: [{kind: Pod}]":   `write "items"`,
		listHead + "functionconfig: {a: b}": `write "functionConfig"`,
	} {
		_, err := readList(input)
		if wantError(t, err, want); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the input is quoted: %v", err)
		}
	}
}

// What Mintage writes is read and written again by kpt or kustomize, and only
// then by kubectl.
func TestAwkwardDataArrivesExactly(t *testing.T) {
	data := map[string]string{
		"8080": "8080", "1e3": "0755", "0x1F": "1.10", "yes": "no", "null": "~", "1_000": "12:30", "2001-01-01": "", "-": "=", ".inf": "<<",
		"tab": "\tall:\n\techo\n", "space": "  a\nb\n", "blank": "\n\na\n\n", "trailing": "a \nb ", "marker": "a\n---\nb\n",
		"crlf": "a\r\nb\r\n", "long": strings.Repeat("word ", 20<<10), "long-line": strings.Repeat("x", 100<<10) + "\nb\n",
		"unicode": "\ufeffé\u0085\u2028😀\x00\x7f", strings.Repeat("k", 253): "# no comment",
	}
	item := yaml.MustParse(resource("ConfigMap", "a"))
	node.Set(item.YNode(), "data", node.FromStringMap(data))
	var list strings.Builder
	must(t, manifest.WriteList(&list, &manifest.List{Items: []*yaml.RNode{item}}))
	viaHost, err := kio.FromBytes([]byte(list.String()))
	must(t, err)

	for route, text := range map[string]string{"printed": printed(t, []*yaml.RNode{item}), "through a host": viaHost[0].MustString()} {
		var got struct{ Data map[string]string }
		converted, err := kubeyaml.YAMLToJSON([]byte(text))
		must(t, err)
		must(t, json.Unmarshal(converted, &got))
		if !maps.Equal(got.Data, data) {
			t.Errorf("%s: got %.100q", route, got.Data)
		}
	}
}

func BenchmarkResourceList(b *testing.B) {
	input := listHead + "items:\n" + workloads(10_000)
	b.SetBytes(int64(len(input)))
	b.ReportAllocs()
	for b.Loop() {
		list, err := readList(input)
		must(b, err)
		must(b, manifest.WriteList(io.Discard, list))
	}
}
