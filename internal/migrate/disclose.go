package migrate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

const encryptLess = `; if it is no secret, encrypt the file again with --encrypted-regex '^(data|stringData)$'`

// checkDisclosure fails if the generator for a decrypted manifest would show text
// that sops has hidden. A config keeps only a Secret's values out of sight.
// isReadable tells whether the repository shows a text elsewhere.
func (s *source) checkDisclosure(doc *yaml.Node, isReadable func(text string) bool) error {
	var readable []*yaml.Node
	var outlines strings.Builder
	if s.field == generatorsField {
		readable = s.configs()
	}
	for _, f := range s.files {
		readable = append(readable, f.Docs...)
		outlines.Write(f.Outline())
	}
	for _, field := range []string{"labels", "annotations"} {
		for key, value := range node.Fields(node.Get(doc, "metadata", field)) {
			isSwitch := key == naming.AnnotationNeedsHash || key == naming.AnnotationBehavior
			if !isSwitch && !slices.ContainsFunc(readable, func(n *yaml.Node) bool { return hasField(n, key, value) }) {
				return fmt.Errorf("one of its %s is encrypted, and a config would show it"+encryptLess, field)
			}
		}
	}

	// By default sops encrypts a Secret's name too, which its users' manifests give away.
	isHidden := func(text string) bool { return !strings.Contains(outlines.String(), text) && !isReadable(text) }
	for _, field := range [][]string{{"metadata", "name"}, {"metadata", "namespace"}, {"type"}} {
		if text := node.Text(doc, field...); !slices.Contains(builtInTypes, text) && isHidden(text) {
			return fmt.Errorf("its %s is encrypted and stands nowhere else in the repository, and a config would show it"+encryptLess, strings.Join(field, "."))
		}
	}
	if values, _ := manifest.SecretValues(doc); slices.ContainsFunc(slices.Collect(maps.Keys(values)), isHidden) {
		return errors.New("it is encrypted as a whole, and a config would show the names of its keys; encrypt it again as YAML, JSON or dotenv")
	}
	return nil
}

// builtInTypes are Kubernetes' own types of Secret, which tell no more than the keys do.
var builtInTypes = []string{
	opaque, "kubernetes.io/tls", "kubernetes.io/basic-auth", "kubernetes.io/ssh-auth", "kubernetes.io/dockercfg",
	"kubernetes.io/dockerconfigjson", "kubernetes.io/service-account-token", "bootstrap.kubernetes.io/token",
}

// hasField reports whether a mapping at any depth has a key with that value.
func hasField(n *yaml.Node, key string, value *yaml.Node) bool {
	if found := node.Get(n, key); found != nil && node.Text(found) == node.Text(value) {
		return true
	}
	return slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return hasField(child, key, value) })
}
