package review

import (
	"maps"
	"math/big"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
)

// rollsOnChange reports whether a new pod template replaces the resource's Pods.
func (r *resource) rollsOnChange() bool {
	switch r.Kind {
	case "CronJob", "ScaledJob", "PodTemplate", "ReplicaSet", "ReplicationController":
		return false // only later Pods get it
	case "Job":
		return r.suffix != "" // it is then a new Job
	}
	return node.Text(r.doc, "spec", "updateStrategy", "type") != "OnDelete" && !node.IsTrue(r.doc, "spec", "paused")
}

// changedWorkloads lists the workloads of both sides that get a new pod template.
func changedWorkloads(before, after *Manifests) []ID {
	var ids []ID
	for _, r := range after.all {
		if r.holdsData() || !r.rollsOnChange() {
			continue
		}
		isSame := func(old *resource) bool {
			if r.suffix != "" {
				return old.suffix == r.suffix
			}
			return node.Equal(node.Get(old.doc, "spec"), node.Get(r.doc, "spec")) || haveSameTemplates(before, after, old, r)
		}
		if earlier := before.resources[r.key()]; earlier != nil && !slices.ContainsFunc(earlier, isSame) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func haveSameTemplates(before, after *Manifests, old, next *resource) bool {
	// The API server adds defaults, so in its copy a field that the manifest
	// lacks says nothing, unless it names an object or is a mark of ours.
	hasDefaults := node.Text(old.doc, "metadata", "uid") != "" || old.created() != ""
	for _, template := range after.find(next).Templates {
		was, now := template.Node(old.doc), template.Node(next.doc)
		if !covers(was, now) || !hasDefaults && !covers(now, was) {
			return false
		}
		if hasDefaults && !maps.Equal(mentions(old, before.find(old), template), mentions(next, after.find(next), template)) {
			return false
		}
	}
	return true
}

// mentions returns the fields of a pod template that tie it to objects.
func mentions(r *resource, found *refs.Found, template refs.Template) map[string]bool {
	fields := map[string]bool{}
	for _, ref := range found.Refs {
		if template.Holds(ref) {
			fields[ref.Path()] = true
		}
	}
	for key := range template.Annotations(r.doc) {
		if naming.IsRestart(key) {
			fields[key] = true
		}
	}
	return fields
}

// covers reports whether whole says all that part does. An absent field stands
// for its zero value, as it does for the API server.
func covers(whole, part *yaml.Node) bool { return coversField(whole, part, false) }

func coversField(whole, part *yaml.Node, isQuantity bool) bool {
	switch whole, part = node.Resolve(whole), node.Resolve(part); {
	case node.IsNull(part):
		return true
	case part.Kind == yaml.MappingNode:
		for key, value := range node.Fields(part) {
			if !coversField(node.Get(whole, key), value, isQuantity || key == "resources" || key == "sizeLimit" || key == "divisor") {
				return false
			}
		}
		return true
	case part.Kind == yaml.SequenceNode:
		return slices.EqualFunc(node.Items(whole), part.Content, func(w, p *yaml.Node) bool { return coversField(w, p, isQuantity) })
	case node.IsNull(whole):
		return part.Value == "" || part.ShortTag() != yaml.NodeTagString && (part.Value == "false" || part.Value == "0")
	case whole.Value == part.Value:
		return true
	case isQuantity:
		a, b := quantity(whole.Value), quantity(part.Value)
		return a != nil && b != nil && a.Cmp(b) == 0
	}
	var a, b int64 // a file mode is written in octal, and comes back in decimal
	return whole.Decode(&a) == nil && part.Decode(&b) == nil && a == b
}

var (
	quantityForm = regexp.MustCompile(`^([0-9.]{1,20}(?:[eE][0-9]{1,2})?)([A-Za-z]*)$`)
	units        = map[string]string{
		"": "1", "m": "1e-3", "k": "1e3", "M": "1e6", "G": "1e9", "T": "1e12",
		"Ki": "1p10", "Mi": "1p20", "Gi": "1p30", "Ti": "1p40",
	}
)

// quantity reads an amount such as 0.5 or 1024Mi, which the API server respells.
// apimachinery's parser would bring its whole runtime into the function.
func quantity(text string) *big.Rat {
	parts := quantityForm.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	number, isNumber := new(big.Rat).SetString(parts[1])
	unit, isUnit := new(big.Rat).SetString(units[parts[2]])
	if !isNumber || !isUnit {
		return nil
	}
	return number.Mul(number, unit)
}
