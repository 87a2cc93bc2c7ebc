package sopsdoc

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

// printedByKustomize returns the keys of a Secret as kustomize build prints them.
func printedByKustomize(t rapid.TB, keys []string) []string {
	t.Helper()
	secret := "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata:\n"
	for _, key := range keys {
		secret += fmt.Sprintf("  %q: eA==\n", key)
	}
	files := filesys.MakeFsInMemory()
	must(t, files.WriteFile("secret.yaml", []byte(secret)))
	must(t, files.WriteFile("kustomization.yaml", []byte("resources: [secret.yaml]")))
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, ".")
	must(t, err)
	output, err := resources.AsYaml()
	must(t, err)

	var doc yaml.Node
	must(t, yaml.Unmarshal(output, &doc))
	var printed []string
	for key := range node.Fields(node.Get(&doc, "data")) {
		printed = append(printed, key)
	}
	return printed
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOrderIsKustomizes(t *testing.T) {
	key := rapid.OneOf(
		rapid.StringMatching(`[-_.019aB]{1,5}`),
		rapid.StringMatching(`K[01]{0,3}[0-9]{0,22}`),
		rapid.StringMatching(`[-._a-zA-Z0-9]{1,12}`),
	)
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfNDistinct(key, 1, 24, rapid.ID).Draw(t, "keys")
		if CheckOrder(keys) != nil {
			t.Skip("kustomize has no one order for these")
		}
		if got, want := Order(keys), printedByKustomize(t, keys); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestCheckOrderFindsKeysThatKustomizeShuffles(t *testing.T) {
	circle := []string{"KEY10", "KEY1A", "KEY2"}
	orders := map[string]bool{}
	for i := 0; i < 200 && len(orders) < 2; i++ {
		orders[fmt.Sprint(printedByKustomize(t, circle))] = true
	}
	if len(orders) < 2 || CheckOrder(circle) == nil {
		t.Errorf("kustomize printed %v, and CheckOrder says %v", orders, CheckOrder(circle))
	}
	must(t, CheckOrder([]string{"KEY10", "KEY1_A", "KEY2", "DBNAME", "DB_PASSWORD", "8080", "S3_KEY", "K8S"}))
}
