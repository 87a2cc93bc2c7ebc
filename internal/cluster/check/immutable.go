package check

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/report"
)

// addImmutable reports the manifests that change what the API server lets nobody change.
func (r *Report) addImmutable(ctx context.Context, client *cluster.Client, configs map[cluster.ID]*config) error {
	details := map[cluster.ID]cluster.Detail{}
	for id := range configs {
		details[id] = cluster.Whole
	}
	return fetch(ctx, client, details, r, func(id cluster.ID, live *cluster.Object) {
		if live != nil {
			r.compare(live, configs[id])
		}
	})
}

func (r *Report) compare(live *cluster.Object, after *config) {
	id := live.ID()
	before := configOf(id, refs.FromObject(live.Object))
	refuse := func(field, format string, args ...any) {
		r.Problems = append(r.Problems, Problem{
			Severity: report.Error, Object: after.from, Absence: Absence{Target: id, Field: field}, Message: fmt.Sprintf(format, args...),
		})
	}
	// An apply resets a field that the manifest leaves out only if an earlier apply set it.
	writes := func(field, value string) bool { return value != "" || after.from.IsSealed() || wasApplied(live, field) }

	if wanted := cmp.Or(after.secretType, string(corev1.SecretTypeOpaque)); id.Kind == cluster.Secret && wanted != before.secretType && writes("type", after.secretType) {
		refuse("type", "its type is %s in the cluster, and can't be changed to %s; restore the type, or use a new name", before.secretType, wanted)
	}
	if before.immutable != "true" {
		return
	}
	if !isTrue(after.immutable) && !after.from.IsSealed() && writes("immutable", after.immutable) {
		refuse("immutable", "it is immutable in the cluster, and that can't be undone; keep immutable: true, or use a new name")
	}
	if changed := changedKeys(before, after); len(changed) > 0 {
		refuse("data", "it is immutable in the cluster, and this would change %s; restore the data, or use a new name", strings.Join(changed, ", "))
	} else if after.encrypted && !naming.LooksHashed(id.Name) && (after.hash == "" || after.hash != before.hash) {
		r.Warnings = append(r.Warnings, "not checked: "+id.From("")+" is immutable in the cluster, and encrypted values can't be compared with it")
	}
}

// isTrue reads a boolean as kubectl does, by YAML 1.1.
func isTrue(text string) bool {
	return slices.Contains([]string{"true", "yes", "y", "on"}, strings.ToLower(text))
}

// wasApplied reports whether a client-side or server-side apply has set a top-level field.
func wasApplied(live *cluster.Object, field string) bool {
	has := func(object, key string) bool {
		var fields map[string]json.RawMessage
		return json.Unmarshal([]byte(object), &fields) == nil && fields[key] != nil
	}
	return has(live.Annotation(corev1.LastAppliedConfigAnnotation), field) ||
		slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Operation == metav1.ManagedFieldsOperationApply && entry.FieldsV1 != nil && has(entry.FieldsV1.GetRawString(), "f:"+field)
		})
}

func changedKeys(before, after *config) []string {
	var changed []string
	for key, value := range before.values {
		if now, ok := after.values[key]; !ok || now != value && !after.encrypted {
			changed = append(changed, key)
		}
	}
	for key := range after.values {
		if _, ok := before.values[key]; !ok {
			// What stands where a key belongs may be a line of a secret file.
			if naming.CheckKey(key) != nil {
				key = "an invalid key"
			}
			changed = append(changed, key)
		}
	}
	slices.Sort(changed)
	return changed
}
