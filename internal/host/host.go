// Package host knows how the programs that run Mintage differ. Other packages ask
// what a host does, and never which host it is.
package host

// Host says who sent the items and what becomes of the output.
type Host int

// The hosts.
const (
	// Unknown is a host that sent a ResourceList. Detect tells which it is.
	Unknown Host = iota
	// KptEval is "kpt fn eval". A host that Mintage doesn't know is taken for it.
	KptEval
	// KptRender is "kpt fn render".
	KptRender
	// KustomizeGenerator is kustomize, with the config under "generators:".
	KustomizeGenerator
	// KustomizePlugin is the same, with Mintage as a legacy exec plugin.
	KustomizePlugin
	// KustomizeTransformer is kustomize, with the config under "transformers:".
	KustomizeTransformer
	// PrintStream is "mintage render -".
	PrintStream
	// PrintFiles is "mintage render PATH".
	PrintFiles
	// EditFiles is "mintage render --in-place PATH".
	EditFiles
	// Helm3 is "mintage post-render" as the program that Helm 3 runs.
	Helm3
	// Helm4 is the same as Helm 4's plugin.
	Helm4
	// ArgoCD is "mintage argocd".
	ArgoCD
)

// Order says which annotations decide when a resource is applied.
type Order int

// The orders.
const (
	// ByArgoCD is by Argo CD's hooks and waves. Where a resource has those, Argo CD
	// deploys it in the end, whatever runs Mintage.
	ByArgoCD Order = iota
	// ByArgoCDWithHelmHooks is the same, and Argo CD takes Helm's hooks for its own.
	ByArgoCDWithHelmHooks
	// ByHelm is by Helm's hooks and their weights.
	ByHelm
	// Undecided leaves the order to a later run.
	Undecided
)

// Traits are what a host does.
type Traits struct {
	// WritesBack says that the output replaces the input's files.
	WritesBack bool
	// HasEarlierOutput says that the items are a package's files, and so may hold
	// the output of an earlier run.
	HasEarlierOutput bool
	// Prints says that the output goes to a cluster as it is.
	Prints bool
	// IsMintage says that Mintage read the items itself. Their line numbers are
	// then the user's, and every config among them runs.
	IsMintage bool
	// MayFollowBuild says that the items may be the output of "kustomize build",
	// which no longer tells what names they had before their prefixes.
	MayFollowBuild bool

	// RunsConfigsApart says that the host may give each config a run of its own.
	RunsConfigsApart bool
	// RunsPipeline says that earlier steps may have edited the items, configs
	// included, and that each item names its package's folder.
	RunsPipeline bool
	// NeedsIndexes says that a new item needs an index in its file, and both
	// spellings of the annotations for file and index.
	NeedsIndexes bool

	// SendsOnlyConfig says that no resource is seen. The host merges the output
	// onto its bases and hashes the names, unless the config says otherwise.
	SendsOnlyConfig bool
	// IsMidBuild says that the items are in the middle of a kustomize build. They
	// carry its notes of earlier names, their files are made up, and it will pass
	// over names and references once more.
	IsMidBuild bool
	// RewritesYAML says that the host respells numbers and sorts keys.
	RewritesYAML bool
	// HidesWarnings says that the user sees messages only if the run fails.
	HidesWarnings bool

	// Order is that in which the output is applied.
	Order Order
	// HidesHooks says that the items lack the hooks, which may use them.
	HidesHooks bool
	// KeepsByPolicy says that an upgrade deletes what has left the output, unless that
	// has Helm's resource policy "keep".
	KeepsByPolicy bool
	// CannotKeep says why keepOnPrune has no effect, and what to do.
	CannotKeep string
	// ItemsFrom is the command that prints the items, if the host sends them unseen.
	ItemsFrom string

	// NoWriteBack says why a store in the package can't change, and what to do.
	NoWriteBack string
	// MissingFile says what to do when a source is not found, if the host may be why.
	MissingFile string
}

const (
	kustomizeWritesNothing = `kustomize writes nothing back into the package; mint with "mintage render --in-place" or kpt first`
	printingWritesNothing  = "this render writes nothing back into the package; run it once with --in-place"
	kustomizeHidesFolder   = "under kustomize a path starts at the root, which is the folder of the kustomization that runs the config; put the file there, or write its content in the config"
	helmTemplate           = "helm template RELEASE CHART"
)

var traits = [...]Traits{
	KptEval: {
		WritesBack: true, HasEarlierOutput: true, RunsConfigsApart: true, NeedsIndexes: true,
		MissingFile: `"kpt fn eval" doesn't say where the package is; run it in the package's folder, or set MINTAGE_ROOT`,
	},
	KptRender:            {WritesBack: true, HasEarlierOutput: true, RunsConfigsApart: true, NeedsIndexes: true, RunsPipeline: true},
	KustomizeGenerator:   {SendsOnlyConfig: true, RewritesYAML: true, NoWriteBack: kustomizeWritesNothing, MissingFile: kustomizeHidesFolder},
	KustomizePlugin:      {SendsOnlyConfig: true, RewritesYAML: true, HidesWarnings: true, NoWriteBack: kustomizeWritesNothing, MissingFile: kustomizeHidesFolder},
	KustomizeTransformer: {IsMidBuild: true, RewritesYAML: true, NoWriteBack: kustomizeWritesNothing, MissingFile: kustomizeHidesFolder},
	PrintStream:          {IsMintage: true, Prints: true, MayFollowBuild: true, NoWriteBack: printingWritesNothing},
	PrintFiles:           {IsMintage: true, Prints: true, HasEarlierOutput: true, NoWriteBack: printingWritesNothing},
	EditFiles:            {IsMintage: true, WritesBack: true, HasEarlierOutput: true},
	Helm3: {
		IsMintage: true, Prints: true, HidesWarnings: true, Order: ByHelm, ItemsFrom: helmTemplate, NoWriteBack: printingWritesNothing, HidesHooks: true,
		CannotKeep: "keepOnPrune has no effect under Helm 3, whose rollback fails for a kept object, " +
			"so an upgrade deletes the previous generation at once; use Helm 4, or drop keepOnPrune",
	},
	Helm4: {
		IsMintage: true, Prints: true, HidesWarnings: true, Order: ByHelm, ItemsFrom: helmTemplate, NoWriteBack: printingWritesNothing, KeepsByPolicy: true,
	},
	ArgoCD: {
		IsMintage: true, Prints: true, HasEarlierOutput: true, HidesWarnings: true, Order: ByArgoCDWithHelmHooks,
		NoWriteBack: `Argo CD writes nothing back; run "mintage mint --in-place", and commit the result`,
	},
}

// Traits returns what the host does.
func (h Host) Traits() Traits { return traits[h] }
