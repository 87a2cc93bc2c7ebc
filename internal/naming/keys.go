package naming

import "strings"

// Labels. Each takes the value "true".
const (
	// LabelGenerated is on every generated object.
	LabelGenerated = "mintage.dev/generated"
	// LabelKeep exempts an object from collection.
	LabelKeep = "mintage.dev/keep"
	// LabelFollowPaused stops the controller from moving a workload's references.
	LabelFollowPaused = "mintage.dev/follow-paused"
)

// Annotations of a run.
const (
	// AnnotationHash holds a generated object's content hash.
	AnnotationHash = "mintage.dev/hash"
	// AnnotationGenerator says which config made an object.
	AnnotationGenerator = "mintage.dev/generator"
	// AnnotationHashName, on a Job, asks for a suffix from its pod template.
	AnnotationHashName = "mintage.dev/hash-name"
	// AnnotationInjectCA names the CA that fills an object's caBundle.
	AnnotationInjectCA = "mintage.dev/inject-ca"
	// AnnotationInjectedCA repeats AnnotationInjectCA once a run has filled caBundle.
	AnnotationInjectedCA = "mintage.dev/injected-ca"
	// AnnotationSkipReferences exempts an object's references from rewriting.
	AnnotationSkipReferences = "mintage.dev/skip-references"
	// AnnotationNeedsHash asks kustomize, or us, to name an object after its content.
	AnnotationNeedsHash = "kustomize.config.k8s.io/needs-hash"
	// AnnotationBehavior tells kustomize to create, merge or replace an object.
	AnnotationBehavior = "kustomize.config.k8s.io/behavior"
)

// Annotations in the cluster.
const (
	// AnnotationUnusedSince holds the time when gc first found an object unused.
	AnnotationUnusedSince = "mintage.dev/unused-since"
	// AnnotationFollow lists the live objects that a workload follows.
	AnnotationFollow = "mintage.dev/follow"
	// AnnotationFollowPaths says where they are named, if the table doesn't know.
	AnnotationFollowPaths = "mintage.dev/follow-paths"
	// AnnotationDistributeSelector selects the namespaces that get a copy of a ConfigMap.
	AnnotationDistributeSelector = "mintage.dev/distribute-selector"
	// AnnotationDistributeName is the name of those copies.
	AnnotationDistributeName = "mintage.dev/distribute-name"
	// AnnotationDistributeKeys lists the keys that are copied.
	AnnotationDistributeKeys = "mintage.dev/distribute-keys"
)

// Mark is an annotation.
type Mark struct{ Key, Value string }

// KeepOnPrune returns the annotations that stop kpt, Argo CD and Flux from
// deleting an object that has left the package.
func KeepOnPrune() []Mark {
	return []Mark{
		{"argocd.argoproj.io/compare-options", "IgnoreExtraneous"},
		{"argocd.argoproj.io/sync-options", "Prune=false"},
		{"cli-utils.sigs.k8s.io/on-remove", "keep"},
		{"kustomize.toolkit.fluxcd.io/prune", "disabled"},
	}
}

const (
	restartForConfigMap = "configmap-hash.mintage.dev/"
	restartForSecret    = "secret-hash.mintage.dev/"
)

// Restart returns the annotation that rolls a pod template when the object it
// uses under a plain name changes.
func Restart(targetKind, name, hash string) Mark {
	prefix := byKind(targetKind, restartForConfigMap, restartForSecret)
	return Mark{Key: fitted(prefix, name).Key, Value: hash}
}

// IsRestart reports whether key is that of an annotation made by Restart.
func IsRestart(key string) bool {
	return strings.HasPrefix(key, restartForConfigMap) || strings.HasPrefix(key, restartForSecret)
}

func byKind(kind, ofConfigMap, ofSecret string) string {
	if kind == Secret {
		return ofSecret
	}
	return ofConfigMap
}
