package migrate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

const opaque = "Opaque"

// secret is a Secret whose values are to go into a store.
type secret struct {
	name, namespace string
	// entry is its generator, for a config's secretGenerator.
	entry  *yaml.Node
	values map[string][]byte
	// hashedWithoutType says that its name is a hash over a Secret with no type.
	hashedWithoutType bool
}

// secretOf turns a manifest into a generator, or says why it can't be one.
// kustomize acts on the annotations of a manifest only if a plugin made it.
func secretOf(doc *yaml.Node, fromPlugin bool) (*secret, error) {
	s := &secret{name: node.Text(doc, "metadata", "name"), namespace: node.Text(doc, "metadata", "namespace"), entry: node.Mapping()}
	if kind := node.Text(doc, "kind"); kind != naming.Secret || node.Text(doc, "apiVersion") != "v1" {
		return nil, errors.New("it holds resources other than Secrets")
	}
	for _, field := range []string{
		unknownField(doc, "apiVersion", "kind", "metadata", "type", "immutable", "data", "stringData"),
		unknownField(node.Get(doc, "metadata"), "name", "namespace", "labels", "annotations"),
	} {
		if field != "" {
			return nil, fmt.Errorf("a generator can't give %s its field %s", s, field)
		}
	}
	var err error
	if s.values, err = manifest.SecretValues(doc); err != nil {
		return nil, fmt.Errorf("%s: %w", s, err)
	}

	annotations := node.StringMap(node.Get(doc, "metadata", "annotations"))
	hashed, _ := strconv.ParseBool(annotations[naming.AnnotationNeedsHash])
	behavior, kind := annotations[naming.AnnotationBehavior], node.Text(doc, "type")
	switch {
	case !fromPlugin && (hashed || behavior != ""):
		return nil, fmt.Errorf("%s has annotations for kustomize that do nothing in a resource, and would take effect in a generator; remove them", s)
	case hashed && len(node.StringMap(node.Get(doc, "stringData"))) > 0:
		return nil, fmt.Errorf("the suffix of %s is a hash over stringData, and Mintage writes data, so its name would change and its Pods restart", s)
	case annotations["kubectl.kubernetes.io/last-applied-configuration"] != "":
		return nil, fmt.Errorf("%s has a copy of its values in the annotation last-applied-configuration; remove that", s)
	}
	delete(annotations, naming.AnnotationNeedsHash)
	delete(annotations, naming.AnnotationBehavior)
	s.hashedWithoutType = hashed && kind == ""

	setText(s.entry, "name", s.name)
	setText(s.entry, "namespace", s.namespace)
	if kind != opaque {
		setText(s.entry, "type", kind)
	}
	if behavior == spec.BehaviorMerge || behavior == spec.BehaviorReplace {
		setText(s.entry, "behavior", behavior)
	}
	if len(s.values) > 0 {
		keys := list(slices.Sorted(maps.Keys(s.values))...)
		keys.Style = yaml.FlowStyle
		node.Append(s.entry, "supplied", keys)
	}
	if options := optionsOf(doc, hashed, annotations); len(options.Content) > 0 {
		node.Append(s.entry, "options", options)
	}
	return s, nil
}

func (s *secret) String() string {
	return naming.Secret + " " + strings.TrimPrefix(s.namespace+"/"+s.name, "/")
}

func optionsOf(doc *yaml.Node, hashed bool, annotations map[string]string) *yaml.Node {
	options := node.Mapping()
	if !hashed {
		node.Append(options, "disableNameSuffixHash", node.Bool(true))
	}
	if node.Text(doc, "immutable") != "" {
		node.Append(options, "immutable", node.Bool(node.IsTrue(doc, "immutable")))
	}
	if labels := node.StringMap(node.Get(doc, "metadata", "labels")); len(labels) > 0 {
		node.Append(options, "labels", node.FromStringMap(labels))
	}
	if len(annotations) > 0 {
		node.Append(options, "annotations", node.FromStringMap(annotations))
	}
	return options
}

func (s *secret) id(key string) store.ID {
	return store.ID{Name: s.name, Namespace: s.namespace, Key: key}.Normal()
}

func (s *secret) given() (values []store.Given) {
	for _, key := range slices.Sorted(maps.Keys(s.values)) {
		values = append(values, store.Given{ID: s.id(key), Bytes: s.values[key]})
	}
	return values
}

// typePatch returns the patch that takes Mintage's "type: Opaque" away again.
// kustomize hashes last, so the Secret then keeps its name.
func (s *secret) typePatch() *yaml.Node {
	metadata := "name: " + strconv.Quote(s.name)
	if s.namespace != "" {
		metadata += ", namespace: " + strconv.Quote(s.namespace)
	}
	patch, text := node.Mapping(), node.String("{apiVersion: v1, kind: Secret, metadata: {"+metadata+"}, type: null} # keeps the name that it had without a type")
	text.Style = yaml.SingleQuotedStyle
	node.Append(patch, "patch", text)
	return patch
}

func unknownField(mapping *yaml.Node, known ...string) string {
	for key, value := range node.Fields(mapping) {
		if !slices.Contains(known, key) && !node.IsNull(value) {
			return key
		}
	}
	return ""
}

func setText(mapping *yaml.Node, key, text string) {
	if text != "" {
		node.Append(mapping, key, node.String(text))
	}
}

func list(texts ...string) *yaml.Node {
	sequence := &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq}
	for _, text := range texts {
		sequence.Content = append(sequence.Content, node.String(text))
	}
	return sequence
}
