package refs

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// Settle decides, in place, what one resource alone leaves open: the kind of
// an admission policy's parameter, and whether the ReferenceGrant or Role that
// must follow a name is there to do so. Without it those references keep their Trap.
func Settle(all []Found) {
	var known *neighbours
	for i := range all {
		if !slices.ContainsFunc(all[i].Refs, isUnsettled) {
			continue
		}
		if known == nil {
			known = survey(all)
		}
		known.settle(&all[i])
	}
}

func isUnsettled(ref Ref) bool {
	return ref.Trap == trapParamKind || ref.Trap == trapGrant || ref.Trap == trapRouterRole
}

// neighbours is what some resources say about the references of others.
type neighbours struct {
	paramKinds map[policy]*yaml.Node
	grants     map[object]bool // A grant without a name is for all of its kind.
	readable   map[object]bool
}

type (
	policy struct{ kind, name string }
	object struct{ kind, namespace, name string }
)

func survey(all []Found) *neighbours {
	n := &neighbours{map[policy]*yaml.Node{}, map[object]bool{}, map[object]bool{}}
	for _, found := range all {
		doc := found.doc
		switch id := kindOf(doc); {
		case id.group == "admissionregistration.k8s.io":
			n.paramKinds[policy{id.kind, node.Text(doc, "metadata", "name")}] = node.Get(doc, "spec", "paramKind")
		case id == groupKind{"gateway.networking.k8s.io", "ReferenceGrant"}:
			for _, to := range node.Items(doc, "spec", "to") {
				n.grants[object{node.Text(to, "kind"), namespaceOf(doc), naming.Plain(node.Text(to, "name"))}] = true
			}
		case id == groupKind{"rbac.authorization.k8s.io", "Role"}:
			for _, ref := range found.Refs {
				n.readable[object{ref.Kind, namespaceOf(doc), naming.Plain(ref.Name)}] = true
			}
		}
	}
	return n
}

func (n *neighbours) settle(found *Found) {
	kept := found.Refs[:0]
	for _, ref := range found.Refs {
		name := naming.Plain(ref.Name)
		switch ref.Trap {
		case trapGrant:
			if n.grants[object{ref.Kind, ref.Namespace, name}] || n.grants[object{ref.Kind, ref.Namespace, ""}] {
				ref.Trap = ""
			}
		case trapRouterRole:
			if n.readable[object{ref.Kind, namespaceOf(found.doc), name}] {
				ref.Trap = ""
			}
		case trapParamKind:
			if !n.settleParameter(found, &ref) {
				continue
			}
		}
		kept = append(kept, ref)
	}
	found.Refs = kept
}

// settleParameter reports whether a binding's parameter may be a ConfigMap or Secret.
func (n *neighbours) settleParameter(binding *Found, ref *Ref) bool {
	bindingKind, spec := node.Text(binding.doc, "kind"), node.Get(binding.doc, "spec")
	paramKind, ok := n.paramKinds[policy{strings.TrimSuffix(bindingKind, "Binding"), node.Text(spec, "policyName")}]
	if !ok {
		return true
	}
	binding.Suspects = nil
	ref.Kind, ref.Trap = node.Text(paramKind, "kind"), ""
	ref.Optional = node.Text(spec, "paramRef", "parameterNotFoundAction") == "Allow"
	return isTarget(ref.Kind) && inCoreGroup(paramKind)
}
