package refs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// A condition adjusts a reference to what stands around it, and reports
// whether it is one at all.
type condition func(w *walker, ref *Ref) bool

// Why a new name can go wrong.
const (
	trapPod          = "an existing Pod refuses a new name, so it must be deleted first"
	trapJob          = "an existing Job refuses a new name"
	trapImmutable    = "the field is immutable, so the next new name will be refused"
	trapMountPath    = "the name is part of the mount path, so configuration that spells out the path breaks"
	trapRevisionName = "Knative refuses a changed template while spec.template.metadata.name stays the same"
	trapCACert       = "Istio looks for the CA in a Secret of the same name plus -cacert, unless this one holds it"
	trapOutput       = "a controller writes the object under this very name, so the field is not rewritten"
	trapParamKind    = "the policy that says whether this is a ConfigMap or a Secret is not among the resources"
	trapGrant        = "a ReferenceGrant that lists the name must follow it, and none is among the resources"
	trapRouterRole   = "the Role that lets the router read the Secret must follow the name, and none is among the resources"
	trapImplied      = "the field is unset, so this fixed name is looked up; write the name into the field, so that Mintage can rewrite it"
)

// addSpecial applies a word of the last column of references.tsv.
func (r *rule) addSpecial(word string) error {
	switch word {
	case "ns/name":
		r.format = qualifiedName
	case "comma-list":
		r.format = commaSeparated
	case "depends-on":
		r.format = dependencies
	case "urn":
		r.format = secretURN
	case "config-provider":
		r.format = configProviders
	case "yaml":
		r.format = embeddedYAML
	case "resource-names":
		r.format, r.conditions = eitherKind, append(r.conditions, resourceName)
	case "istio-ca":
		r.format, r.conditions = istioCredential, append(r.conditions, orConfigMap)
	case "history":
		r.history = always
	case "history-if-owned":
		r.history = isOwned
	default:
		c := conditionNamed(word)
		if c == nil {
			return fmt.Errorf("%q is not special; add it to special.go", word)
		}
		r.conditions = append(r.conditions, c)
	}
	return nil
}

func conditionNamed(word string) condition {
	switch word {
	case "output":
		return outputIf(always)
	case "cert-manager":
		return outputIf(asksForCertificate)
	case "account-key":
		return outputIf(func(w *walker) bool { return node.Text(w.up(2), "disableAccountKeyGeneration") != "true" })
	case "immutable":
		return trapIf(trapImmutable, always)
	case "mount-path":
		return trapIf(trapMountPath, always)
	case "router-role":
		return trapIf(trapRouterRole, always)
	case "pod":
		return trapIf(trapPod, isUpdatedInPlace)
	case "job":
		return trapIf(trapJob, func(w *walker) bool { return isUpdatedInPlace(w) && w.annotation(naming.AnnotationHashName) != "true" })
	case "revision-name":
		return trapIf(trapRevisionName, func(w *walker) bool { return node.Text(w.found.doc, "spec", "template", "metadata", "name") != "" })
	case "istio-cacert":
		return trapIf(trapCACert, mayUseSeparateCA)
	case "grant":
		return needsGrant
	case "param":
		return policyParameter
	case "namespace-scope":
		return func(w *walker, _ *Ref) bool { return node.Text(w.up(1), "scope") == "Namespace" }
	case "if-namespaced":
		return besideIfNamespaced
	case "values":
		return func(_ *walker, ref *Ref) bool {
			ref.HoldsValues = true
			return true
		}
	case "semaphore":
		return inNamespaceAbove
	case "embedded":
		return inEmbeddedResource
	}
	return nil
}

func always(*walker) bool { return true }

func trapIf(trap string, holds func(*walker) bool) condition {
	return func(w *walker, ref *Ref) bool {
		if ref.Trap == "" && holds(w) {
			ref.Trap = trap
		}
		return true
	}
}

func outputIf(holds func(*walker) bool) condition {
	return func(w *walker, ref *Ref) bool {
		if holds(w) {
			ref.Output, ref.Optional, ref.Trap, ref.Keys = true, true, trapOutput, nil
		}
		return true
	}
}

// isOwned reports whether a controller made the resource, as a Deployment does
// the ReplicaSets that it rolls back to.
func isOwned(w *walker) bool {
	return len(node.Items(w.found.doc, "metadata", "ownerReferences")) > 0
}

// asksForCertificate reports whether cert-manager fills the resource's Secrets.
func asksForCertificate(w *walker) bool {
	return w.annotation("cert-manager.io/issuer") != "" || w.annotation("cert-manager.io/cluster-issuer") != "" ||
		w.annotation("kubernetes.io/tls-acme") == "true"
}

// isUpdatedInPlace is false for a resource that is made afresh at each deployment.
func isUpdatedInPlace(w *walker) bool {
	doc := w.found.doc
	generatesName := node.Text(doc, "metadata", "name") == "" && node.Text(doc, "metadata", "generateName") != ""
	return !generatesName && w.annotation("helm.sh/hook") == "" && w.annotation("argocd.argoproj.io/hook") == "" &&
		!strings.EqualFold(w.annotation("kustomize.toolkit.fluxcd.io/force"), "enabled")
}

func mayUseSeparateCA(w *walker) bool {
	tls := w.up(1)
	if tls.Kind == yaml.SequenceNode {
		tls = w.up(2)
	}
	return node.Text(tls, "mode") != "SIMPLE" && node.Text(tls, "caCertCredentialName") == ""
}

// orConfigMap is for a field that names a Secret or a ConfigMap without saying
// which. The less likely one is left to a user's row.
func orConfigMap(w *walker, ref *Ref) bool {
	if ref.Kind == naming.Secret {
		w.guess(ref.value, naming.ConfigMap)
	}
	return true
}

func needsGrant(w *walker, ref *Ref) bool {
	if ref.Scope == Named && ref.Namespace != namespaceOf(w.found.doc) {
		ref.Trap = cmp.Or(ref.Trap, trapGrant)
	}
	return true
}

// policyParameter stands in for the kind until Settle has seen the policy.
func policyParameter(w *walker, ref *Ref) bool {
	ref.Trap, ref.Optional = trapParamKind, true
	w.guess(ref.value, naming.Secret)
	return true
}

func besideIfNamespaced(w *walker, ref *Ref) bool {
	if node.Text(w.up(1), "namespaced") != "true" {
		ref.Scope = Anywhere
	}
	return true
}

// inNamespaceAbove is for a selector whose namespace stands beside it, not in it.
func inNamespaceAbove(w *walker, ref *Ref) bool {
	if namespace := node.Text(w.up(2), "namespace"); namespace != "" {
		ref.Scope, ref.Namespace = namedScope(namespace)
	}
	return true
}

// kindAsStated lets one row serve a list that has ConfigMaps and Secrets.
func kindAsStated(w *walker, ref *Ref) bool {
	ref.Kind = cmp.Or(kindBeside(w.up(1), w.path[len(w.path)-1].key), ref.Kind)
	return true
}

// inEmbeddedResource gives a pod spec the namespace of the manifest it is in,
// where a custom resource carries whole manifests.
func inEmbeddedResource(w *walker, ref *Ref) bool {
	for _, parent := range slices.Backward(w.parents[1:]) {
		if namespace := node.Text(parent, "metadata", "namespace"); namespace != "" && node.Text(parent, "kind") != "" {
			ref.Scope, ref.Namespace = namedScope(namespace)
			break
		}
	}
	return true
}

func namespaceOf(doc *yaml.Node) string {
	return cmp.Or(node.Text(doc, "metadata", "namespace"), "default")
}
