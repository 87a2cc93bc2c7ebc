// Package function is Mintage as a KRM function, for embedding in Go programs.
// Package kptsdk offers the same in the form of kpt's Go SDK.
package function

import (
	"context"
	"io"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/system"
)

// Processor generates ConfigMaps and Secrets and rewrites the references to
// them. Its zero value behaves as the mintage program does.
type Processor struct {
	// Store is the store's folder, as with --store.
	Store string
	// Root is the folder outside which no source is read, as with --root.
	Root string
	// Identity is a file of age identities, as with --identity.
	Identity string
	// Strict makes warnings fail the run.
	Strict bool
	// Frozen makes a missing value an error, where it would be minted.
	Frozen bool
	// Environ, if not nil, stands in for the process's environment.
	Environ []string
	// Log, if not nil, gets each result as a line. kustomize shows its user
	// nothing but a function's standard error.
	Log io.Writer
}

var _ framework.ResourceListProcessor = Processor{}

// Process runs the function and appends to rl.Results. If it returns an error,
// rl.Items are as they were and nothing was stored.
func (p Processor) Process(rl *framework.ResourceList) error {
	j := job.Job{
		Sys: system.Real(), FunctionConfig: rl.FunctionConfig,
		Store: p.Store, Root: p.Root, Identity: p.Identity, Strict: p.Strict, Frozen: p.Frozen,
	}
	if p.Environ != nil {
		j.Sys.Environ = p.Environ
	}
	for _, item := range rl.Items {
		j.Items = append(j.Items, yaml.NewRNode(node.Clone(item.YNode())))
	}

	var log report.Log
	items := engine.Run(context.Background(), j, &log)
	for _, result := range log.Results() {
		rl.Results = append(rl.Results, frameworkResult(result))
	}
	if p.Log != nil {
		log.Print(p.Log)
	}
	if log.Failed() {
		return log.Err()
	}
	rl.Items = items
	return nil
}

func frameworkResult(r *report.Result) *framework.Result {
	return &framework.Result{
		Message: r.Message, Severity: framework.Severity(r.Severity), ResourceRef: r.ResourceRef,
		Field: (*framework.Field)(r.Field), File: (*framework.File)(r.File), Tags: r.Tags,
	}
}
