package refs

import (
	"slices"
	"strings"
	"unicode"

	"mintage.dev/mintage/internal/naming"
)

// This file judges fields by their names, for resources and schemas alike.

var configMapSpellings = []string{"configmap", "config-map", "config_map"}

// KindMentioned returns the kind that a field's name mentions last, or "".
func KindMentioned(field string) string { return hintAfter("", field) }

// hintAfter returns the kind that a path mentions once it has one more key.
func hintAfter(hint, key string) string {
	for i := range len(key) {
		switch rest := key[i:]; key[i] {
		case 's', 'S':
			if hasPrefixFold(rest, "secret") {
				hint = naming.Secret
				// These are where secrets are kept outside Kubernetes.
				if hasPrefixFold(strings.TrimLeft(rest[len("secret"):], "-_"), "store", "provider", "manager", "smanager") {
					hint = ""
				}
			}
		case 'c', 'C':
			// Charts abbreviate it, as in extraEnvVarsCM.
			isShort := (rest == "CM" || rest == "CMs" || rest == "CMName") && i > 0 && unicode.IsLower(rune(key[i-1]))
			if isShort || hasPrefixFold(rest, configMapSpellings...) {
				hint = naming.ConfigMap
			}
		}
	}
	return hint
}

// annotationHint returns the kind that an annotation's key mentions. The name of
// a project, as in external-secrets.io/created-by, is no mention.
func annotationHint(key string) string {
	domain, name, ok := strings.Cut(key, "/")
	if !ok {
		return KindMentioned(key)
	}
	first, _, _ := strings.Cut(domain, ".")
	return hintAfter(KindNamed(first), name)
}

// KindNamed returns the kind that a word such as "configMap" stands for, or "".
func KindNamed(word string) string {
	switch {
	case strings.EqualFold(word, naming.Secret):
		return naming.Secret
	case slices.ContainsFunc(configMapSpellings, func(s string) bool { return strings.EqualFold(word, s) }):
		return naming.ConfigMap
	}
	return ""
}

// credentialKind returns Secret for a field such as credentialsRef, or else "".
func credentialKind(field string) string {
	if hasSuffixFold(field, "credentialName", "credentialsName", "credentialRef", "credentialsRef") {
		return naming.Secret
	}
	return ""
}

// StandsBesideName reports whether a field tells something about an object, such
// as its namespace or one of its keys, and so is not its name.
func StandsBesideName(field string) bool {
	return hasSuffixFold(field, "namespace", "namespaces", "kind", "type", "apiVersion", "apiGroup", "path", "prefix", "policy") ||
		strings.HasSuffix(field, "File") || field == "group" || field == "optional" || holdsKeys(field)
}

// holdsKeys reports whether a field is for data keys, as secretKey is.
func holdsKeys(field string) bool {
	return field == "key" || field == "keys" || hasSuffixFold(field, "key", "keys") && KindMentioned(field) != ""
}

// IsSelectorField reports whether a field belongs in a {name, key} selector.
func IsSelectorField(field string) bool {
	return field == "name" || field == "key" || field == "namespace" || field == "optional"
}

func holdsLabels(field string) bool {
	return field == "labels" || field == "nodeSelector" || field == "matchExpressions" || strings.HasSuffix(field, "Labels")
}

func holdsAnnotations(field string) bool {
	return field == "annotations" || strings.HasSuffix(field, "Annotations")
}

// holdsValues reports whether a string field may hold a Helm chart's values.
func holdsValues(field string) bool {
	return strings.HasPrefix(field, "values") || strings.HasSuffix(field, "Values")
}

func hasPrefixFold(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return len(s) >= len(p) && strings.EqualFold(s[:len(p)], p) })
}

func hasSuffixFold(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(p string) bool { return len(s) >= len(p) && strings.EqualFold(s[len(s)-len(p):], p) })
}
