// Package job describes one run to the engine.
package job

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// Job is the input of a run. The run may edit its nodes.
type Job struct {
	Sys   system.System
	Host  host.Host
	Items []*yaml.RNode
	// FunctionConfig may be nil.
	FunctionConfig *yaml.RNode
	// Configs are further configs and Store resources, which are not output.
	Configs []*yaml.RNode

	// Store, Root and Identity are paths given as flags.
	Store, Root, Identity string
	// LaunchVault is a store in Vault that the repository has put among the flags
	// or variables. It counts as one that a config names.
	LaunchVault string
	// Vars win over the variables of every config.
	Vars           map[string]string
	Strict, Frozen bool
	// WhyStrict explains a Strict that the user didn't ask for, and says what to do.
	WhyStrict string
	// Preview asks for a plan that can't be committed. It takes no lock and runs no command.
	Preview bool
	// Mint is set by "mintage plan" and "mintage mint", where the user sees what
	// will be stored. It overrides a config's "frozen: true", and not Frozen.
	Mint bool
	// Answers has the supplied values that the user typed at mint's prompt.
	Answers map[store.ID][]byte
	// Due is set by "mint --due", which runs on a schedule, and Rotations are its own.
	Due       bool
	Rotations []Rotation
	// Audit asks for a plan that declares its generators. It has no real values,
	// and opens no store.
	Audit bool
	// Target are the arguments that would make another command render the same, for hints.
	Target []string

	// Deployer is the host that applies the output, if that is known and is not Host.
	Deployer host.Host
	// Interim is set for every run of a kustomize build but its last.
	Interim bool

	// Batch, if set, takes the run's changes to the store in place of the store.
	Batch *store.Batch

	// Namespace is that of the resources which write none, as "kubectl -n" would
	// give it. It is never written into them, and no store entry depends on it.
	Namespace string

	// Folder is the root if none is given.
	Folder string
	// Broken holds the problems of the package's files. They count unless the
	// file is a generator's source.
	Broken []report.Problem
}

// Rotation has a run replace one of its values.
type Rotation struct {
	// Store is the name of the store that has the value.
	Store string
	store.ID
	// Token, if set, stands in for the config's rotate token. Otherwise the value
	// is retired, provided that it is still the one with Serial.
	Token, Serial string
}

// ForetellsMint reports whether the job is a preview of what "mintage mint" would store.
func (j *Job) ForetellsMint() bool { return j.Preview && j.Mint && !j.Audit && j.Sys.Copy.Dir == "" }

// RootDir returns the folder outside which no source is read.
func (j *Job) RootDir() string {
	for _, dir := range []string{j.Root, j.Sys.Getenv("MINTAGE_ROOT"), j.Folder} {
		if dir != "" {
			return j.Sys.Abs(dir)
		}
	}
	if j.Sys.InImage() {
		return "/src"
	}
	return j.Sys.Dir
}

// StoreDir returns where the folder store is, or would be.
func (j *Job) StoreDir() string {
	dir, _ := store.Locate(store.Options{Sys: j.Sys, Dir: j.Store, Configured: store.Configured{Name: j.LaunchVault}, Root: j.RootDir()})
	return dir
}
