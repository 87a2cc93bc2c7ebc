package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/store/kv"
	"mintage.dev/mintage/internal/vault"
)

// In Vault, a public value is a field of the secret NAMESPACE/NAME. Every other
// file is a field of an index: the header and the records with their content, and
// the rest as a mark that the file has a secret of its own.
const (
	vaultIndex   = kv.Private + "/index"
	vaultPrivate = kv.Private + "/private"
	vaultHistory = kv.Private + "/history"
	vaultSealed  = kv.Private + "/sealed"

	// A file's own secret has one of these fields.
	textField   = "text"
	binaryField = "base64"
)

// indexOf spreads files over 128 indexes, so that a run of many Secrets needs few
// of them, and yet each stays small. The records and values of one Secret share one.
func indexOf(name string) string {
	if name == headerFile {
		return vaultIndex + "/header"
	}
	parts := strings.SplitN(strings.ToLower(path.Base(name)), ".", 4)
	sum := sha256.Sum256([]byte(strings.Join(parts[:min(len(parts), 3)], ".")))
	return fmt.Sprintf("%s/%02x", vaultIndex, sum[0]%128)
}

// ownPath returns the secret of a file that is not public, or "" if the index holds it.
func ownPath(name string) string {
	base := strings.ReplaceAll(path.Base(name), "..", ".~") // Vault refuses two dots in a row
	switch path.Dir(name) {
	case ".":
		return vaultPrivate + "/" + base
	case earlierDir:
		return vaultHistory + "/" + base
	case sealedDir:
		return vaultSealed + "/" + base
	}
	return ""
}

// publicPath returns the secret with a Secret's public values, or "" if its
// name can't be a path of its own.
func publicPath(id ID) string {
	own := id.Namespace + "/" + id.Name
	if id.Namespace == kv.Private || strings.Contains(own, "..") || path.Clean(own) != own {
		return ""
	}
	return own
}

func isText(content []byte) bool { return utf8.Valid(content) && !bytes.Contains(content, []byte{0}) }

// secretsIn returns the paths of the secrets directly in a folder.
func secretsIn(ctx context.Context, view *kv.View, dir string) (paths []string, err error) {
	names, err := view.List(ctx, dir)
	for _, name := range names {
		paths = append(paths, dir+"/"+name)
	}
	paths = sorted.Set(append(paths, view.Pending()...))
	return slices.DeleteFunc(paths, func(p string) bool { return path.Dir(p) != dir }), err
}

// publicPaths returns every NAMESPACE/NAME that is there.
func publicPaths(ctx context.Context, view *kv.View) (paths []string, err error) {
	names, err := view.List(ctx, "")
	if err != nil {
		return nil, err
	}
	namespaces := map[string]bool{}
	for _, name := range append(names, view.Pending()...) {
		if namespace, _, ok := strings.Cut(name, "/"); ok && namespace != kv.Private && !strings.ContainsFunc(namespace, isForbidden) {
			namespaces[namespace] = true
		}
	}
	var mu sync.Mutex
	err = vault.Each(ctx, slices.Collect(maps.Keys(namespaces)), func(ctx context.Context, namespace string) error {
		more, err := secretsIn(ctx, view, namespace)
		mu.Lock()
		defer mu.Unlock()
		paths = append(paths, more...)
		return err
	})
	return paths, err
}
