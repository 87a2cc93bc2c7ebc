package naming

import (
	"cmp"
	"strings"
)

// AnnotationGenerated is the provenance annotation of every generated object.
const AnnotationGenerated = "kustomize.sigs.k8s.io/generated"

const (
	configMapUsedBy = "configmap-reference.kustomize.sigs.k8s.io/"
	secretUsedBy    = "secret-reference.kustomize.sigs.k8s.io/"
	usesConfigMap   = "generated-configmap.kustomize.sigs.k8s.io/"
	usesSecret      = "generated-secret.kustomize.sigs.k8s.io/"

	// coreGroup stands for the empty API group.
	coreGroup = "core"
)

// User is a resource that names a generated object.
type User struct{ Group, Kind, Name string }

// UsedBy returns the annotation by which a generated object names one of its users.
func UsedBy(targetKind, group, kind, name string) Mark {
	return fitted(byKind(targetKind, configMapUsedBy, secretUsedBy), cmp.Or(group, coreGroup)+"."+kind+"."+name)
}

// Uses returns the annotation by which a user names a generated object.
func Uses(targetKind, finalName string) Mark {
	return fitted(byKind(targetKind, usesConfigMap, usesSecret), finalName)
}

// IsProvenance reports whether key is that of a provenance annotation.
func IsProvenance(key string) bool {
	switch key[:strings.IndexByte(key, '/')+1] {
	case configMapUsedBy, secretUsedBy, usesConfigMap, usesSecret:
		return true
	}
	return key == AnnotationGenerated
}

// ParseUsedBy is the inverse of UsedBy. It finds the kind by its capital, as
// both the group and the name may have dots.
func ParseUsedBy(mark Mark) (targetKind string, user User, ok bool) {
	targetKind, whole, ok := unfitted(mark, configMapUsedBy, secretUsedBy)
	if !ok {
		return "", User{}, false
	}
	for i := 1; i+1 < len(whole); i++ {
		if whole[i] != '.' || whole[i+1] < 'A' || whole[i+1] > 'Z' {
			continue
		}
		if user.Kind, user.Name, ok = strings.Cut(whole[i+1:], "."); !ok {
			break
		}
		if whole[:i] != coreGroup {
			user.Group = whole[:i]
		}
		return targetKind, user, true
	}
	return "", User{}, false
}

// ParseUses is the inverse of Uses.
func ParseUses(mark Mark) (targetKind, finalName string, ok bool) {
	return unfitted(mark, usesConfigMap, usesSecret)
}

// fitted returns an annotation that says whole in its key. If no key may say
// that, the key has its start and a digest, and the value has all of it.
func fitted(prefix, whole string) Mark {
	if checkSegment("", whole) == nil {
		return Mark{Key: prefix + whole}
	}
	start := []byte(whole[:min(len(whole), MaxLabel-SuffixLength)])
	for i, c := range start {
		if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '.' && c != '_' {
			start[i] = '-'
		}
	}
	short := strings.TrimLeft(string(start)+"-"+Suffix([]byte(whole)), "-_.")
	return Mark{Key: prefix + short, Value: whole}
}

func unfitted(mark Mark, ofConfigMap, ofSecret string) (kind, whole string, ok bool) {
	kind, prefix := ConfigMap, ofConfigMap
	if strings.HasPrefix(mark.Key, ofSecret) {
		kind, prefix = Secret, ofSecret
	}
	whole, ok = strings.CutPrefix(mark.Key, prefix)
	switch {
	case !ok || whole == "":
		return "", "", false
	case mark.Value != "" && fitted(prefix, mark.Value) == mark:
		return kind, mark.Value, true
	}
	return kind, whole, true
}
