package controller

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
)

// isSource files every ConfigMap that asks to be distributed.
const isSource relation = "is a source"

// distributedAs files a source under the name of its copies.
func distributedAs(name string) relation { return relation("distributed as " + name) }

// copyOf files a copy under its source.
func copyOf(source cluster.ID) relation { return relate("copy of", source) }

func distributionRelations(configMap client.Object) []relation {
	var relations []relation
	if asksForCopies(configMap) {
		relations = append(relations, isSource, distributedAs(copyName(configMap)))
	}
	if source, ok := cluster.SourceOf(configMap); ok {
		relations = append(relations, copyOf(source))
	}
	return relations
}

func asksForCopies(configMap client.Object) bool {
	_, ok := configMap.GetAnnotations()[naming.AnnotationDistributeSelector]
	return ok
}

func copyName(source client.Object) string {
	return cmp.Or(strings.TrimSpace(source.GetAnnotations()[naming.AnnotationDistributeName]), source.GetName())
}

// A rule is what a source asks for.
type rule struct {
	source   cluster.ID
	selector labels.Selector
	name     string
	content  *content
	hash     string
	// generator is the config that rendered the source, or "".
	generator string
}

func parseRule(source *corev1.ConfigMap) (*rule, error) {
	r := &rule{
		source:    configID(cluster.ConfigMap, source.Namespace, source.Name),
		name:      copyName(source),
		generator: source.Annotations[naming.AnnotationGenerator],
	}
	var err error
	if r.selector, err = labels.Parse(source.Annotations[naming.AnnotationDistributeSelector]); err != nil {
		return nil, fmt.Errorf("%s is not a label selector (%.200s); write it as for kubectl get -l", naming.AnnotationDistributeSelector, err.Error())
	}
	if err := naming.CheckName(r.name); err != nil {
		return nil, fmt.Errorf("%s: %w", naming.AnnotationDistributeName, err)
	}
	if r.content, err = pick(source, splitList(source.Annotations[naming.AnnotationDistributeKeys])); err != nil {
		return nil, err
	}
	r.hash = r.content.hash()
	return r, nil
}

// pick returns some keys of a ConfigMap, or all if none is named.
func pick(source *corev1.ConfigMap, keys []string) (*content, error) {
	if len(keys) == 0 {
		return contentOf(source), nil
	}
	picked := &content{kind: cluster.ConfigMap, text: map[string]string{}, binary: map[string][]byte{}}
	for _, key := range keys {
		if text, ok := source.Data[key]; ok {
			picked.text[key] = text
		} else if binary, ok := source.BinaryData[key]; ok {
			picked.binary[key] = binary
		} else {
			return nil, fmt.Errorf("%s lists %.253q, which the ConfigMap lacks; add the key or take it off the list", naming.AnnotationDistributeKeys, key)
		}
	}
	return picked, nil
}

// owns reports whether a ConfigMap is a copy of the rule's source.
func (r *rule) owns(configMap client.Object) bool {
	source, ok := cluster.SourceOf(configMap)
	return ok && source == r.source
}

// isRendered reports whether a ConfigMap is one of the copies that were rendered
// along with the source, and that belong to whoever applies them.
func (r *rule) isRendered(configMap client.Object) bool {
	return r.generator != "" && configMap.GetAnnotations()[naming.AnnotationGenerator] == r.generator
}

// isMarked reports whether a copy's metadata is as copyAt would leave it.
func (r *rule) isMarked(configMap client.Object) bool {
	return configMap.GetLabels()[cluster.LabelDistributed] == "true" && configMap.GetAnnotations()[naming.AnnotationHash] == r.hash
}

// copyAt returns the copy that should take the place of an object with this
// metadata. The source's own labels and annotations stay behind: they would make
// its deployer claim the copy, and then prune it.
func (r *rule) copyAt(place *metav1.ObjectMeta) client.Object {
	metadata := place.DeepCopy()
	metav1.SetMetaDataLabel(metadata, cluster.LabelDistributed, "true")
	metav1.SetMetaDataAnnotation(metadata, cluster.AnnotationFrom, keyOf(r.source).String())
	metav1.SetMetaDataAnnotation(metadata, cluster.AnnotationTo, place.Namespace+"/"+place.Name)
	metav1.SetMetaDataAnnotation(metadata, naming.AnnotationHash, r.hash)
	return r.content.object(*metadata, nil)
}
