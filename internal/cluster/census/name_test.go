package census

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mintage.dev/mintage/internal/naming"
)

func TestSplitName(t *testing.T) {
	const hash, other, generator = "hf678c7m2b", "2456789bcd", "Mintage/shop"
	for _, c := range []struct{ name, recorded, generator, plain, hash string }{
		{"db-" + hash, hash, generator, "db", hash},
		{"db-" + hash + "-prod", hash, generator, "db-prod", hash},
		{"db-" + hash + "v2", hash, generator, "dbv2", hash},
		{"db-" + hash + "-" + other, hash, generator, "db-" + other, hash},
		{"db-" + hash, "", generator, "db", hash},
		{"db-" + other + "-" + hash + "-prod", "", generator, "db-" + other + "-prod", hash},
		{"db", hash, generator, "db", ""},
		{"db-production", "", generator, "db-production", ""},
		{"db-" + other, hash, generator, "db-" + other, ""},
		{"db-" + hash, "", "", "db-" + hash, ""},
	} {
		annotations := map[string]string{naming.AnnotationHash: c.recorded, naming.AnnotationGenerator: c.generator}
		if plain, hash := SplitName(&metav1.ObjectMeta{Name: c.name, Annotations: annotations}); plain != c.plain || hash != c.hash {
			t.Errorf("%+v: got %q and %q", c, plain, hash)
		}
	}
}
