package census

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mintage.dev/mintage/internal/naming"
)

// SplitName returns a generated object's name without its hash, and the hash,
// which is empty for a plain name. A later nameSuffix may follow the hash, so
// db-HASH-prod is a generation of db-prod.
//
// It goes by the annotations, not by the content, which decryption or a
// deployer's substitutions may have changed since it was hashed.
func SplitName(object metav1.Object) (plain, hash string) {
	name, annotations := object.GetName(), object.GetAnnotations()
	recorded := annotations[naming.AnnotationHash]
	// A render records no hash where it leaves hashing to kustomize.
	byKustomize := recorded == "" && annotations[naming.AnnotationGenerator] != ""
	for end := len(name); end > naming.SuffixLength; end-- {
		if before, hash, ok := naming.Split(name[:end]); ok && (byKustomize || hash == recorded) {
			return before + name[end:], hash
		}
	}
	return name, ""
}

// needsVerifying reports whether the name ends in what may be a content hash
// that the annotations don't account for.
func (g *Generation) needsVerifying() bool {
	_, _, ok := naming.Split(g.Name)
	return ok && g.IsConfig() && !strings.HasSuffix(g.Name, "-"+g.Hash)
}
