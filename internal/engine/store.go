package engine

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/vault/address"
)

// withStore runs the stages that may need the store. If they find a value missing,
// they run again under its lock, so that the loser of a race never hashes a value
// of its own. Only the last attempt's problems are logged. The Tx is nil if the
// store is not the one that the configs demand.
func withStore(ctx context.Context, s *store.Store, preview bool, in *input.Input, log *report.Log,
	stages func(*store.Tx, *report.Log) []*build.Object,
) (objects []*build.Object, tx *store.Tx) {
	if in.Settings.Mode.UsesStore() && !log.Failed() {
		if err := s.Check(ctx); err != nil {
			log.Errorf(placeOfSetting(in.Configs, "storeId", func(s spec.Settings) bool { return s.StoreID != "" }), "%v", err)
		}
	}
	if log.Failed() {
		return nil, nil
	}

	attempt := s.Resolve
	if preview {
		attempt = s.Preview
	}
	var problems *report.Log
	tx, err := attempt(ctx, func(tx *store.Tx) {
		problems = &report.Log{}
		objects = stages(tx, problems)
	})
	if err == nil {
		log.Add(problems.Problems()...)
		err = tx.Err()
	}
	if err != nil {
		log.Errorf(placeOfNeed(in.Configs), "%v", err)
		return objects, tx
	}
	for _, warning := range tx.Warnings() {
		log.Warnf(report.Place{}, "%s", warning)
	}
	return objects, tx
}

// findStore returns the run's store, unopened. readOnly says that a change to it
// would not last.
func findStore(j job.Job, in *input.Input, log *report.Log) (s *store.Store, readOnly bool) {
	options := store.Options{
		Sys: j.Sys, Dir: j.Store, Root: in.Root, IdentityFile: j.Identity, Batch: j.Batch,
		IDs: in.Settings.StoreIDs, Create: in.Settings.CreateStore, Recipients: in.Settings.Recipients,
		ReadOnly: in.Settings.Frozen, Confirmed: j.Mint, MintHint: mintHint(j, in), InUsersFolder: in.Host.IsMintage,
	}
	options.IsPrivate = generators.Privacy(func() (all []*spec.Generator) {
		for _, g := range in.Generators {
			all = append(all, g.Generator)
		}
		return all
	})
	if !in.Settings.StoreInPackage {
		options.Configured = vaultOfRepository(j, in)
		return store.At(options), false
	}
	pkg := packageWithStore(in.Configs, log)
	about := store.PackageOf(kptfilesAbove(pkg, in.Resources)...)
	about.NoPersist = in.Host.NoWriteBack

	var doc *yaml.Node
	found := storeResource(pkg, slices.Concat(in.Resources, in.Extra), log)
	if found != nil {
		doc = found.Doc
	}
	if found == nil || found.Outside {
		about.NoPersist = cmp.Or(about.NoPersist, "the Store is not in the package being rendered; move it there")
	}
	options.Root, options.ReadOnly = filepath.Join(in.Root, pkg), options.ReadOnly || about.NoPersist != ""
	return store.InPackage(doc, about, options), about.NoPersist != ""
}

// withhold has a store in Vault keep each value where its generator now wants it.
func withhold(in *input.Input, s *store.Store, tx *store.Tx) {
	if !s.IsVault() {
		return
	}
	var ids []store.ID
	for _, g := range in.Generators {
		for _, source := range g.All() {
			for _, key := range source.Footprint().Stores {
				ids = append(ids, generators.IDOf(g.Generator, key))
			}
		}
	}
	tx.Withhold(ids, in.Settings.Frozen)
}

// mintHint returns the command that mints what the run renders.
func mintHint(j job.Job, in *input.Input) string {
	words, pipe := []string{"mintage", "mint"}, ""
	switch {
	case in.Host.ItemsFrom != "":
		words, pipe = append(words, j.Target...), in.Host.ItemsFrom
		if j.Namespace != "" {
			pipe += " -n " + shell.Word(j.Namespace)
		}
		pipe += " | "
	case j.Target != nil || j.Sys.InImage():
		words = append(words, j.Target...)
	case in.Host.WritesBack:
		words = append(words, "--in-place", in.Root)
	default:
		words = append(words, "-k", j.Sys.Dir)
	}
	hint := "`" + pipe + shell.Join(words...) + "`"
	if len(j.Vars) > 0 {
		hint += " with the same --var flags"
	}
	return hint
}

// vaultOfRepository returns the store in Vault that the repository names.
func vaultOfRepository(j job.Job, in *input.Input) store.Configured {
	if j.LaunchVault != "" {
		dir := cmp.Or(in.Folder, j.Sys.Dir) // not the root, which the same launch may set
		return store.ConfiguredIn(j.Sys, dir, dir, j.LaunchVault)
	}
	for _, c := range in.Configs {
		if address.IsStore(c.Settings.Store) {
			dir := c.Dir
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(in.Root, dir)
			}
			return store.ConfiguredIn(j.Sys, in.Root, dir, c.Settings.Store)
		}
	}
	return store.Configured{}
}

// packageWithStore returns the one package whose configs keep their store in it.
func packageWithStore(configs []*input.Config, log *report.Log) string {
	var first *input.Config
	for _, c := range configs {
		if c.Settings.Store != spec.StorePackage {
			continue
		}
		if first = cmp.Or(first, c); first.Source.Pkg != c.Source.Pkg {
			log.Errorf(c.At.Child("store"), `%s keeps a store in another package, and a run has one store; `+
				`use "kpt fn render", or render each package alone`, first.At)
		}
	}
	return first.Source.Pkg
}

func storeResource(pkg string, resources []*input.Resource, log *report.Log) (found *input.Resource) {
	for _, res := range resources {
		switch {
		case res.Role != input.RoleStore || res.Pkg != pkg:
		case found != nil:
			log.Errorf(res.At(), "the package already has a store, %s; keep one", found.At())
		default:
			found = res
		}
	}
	return found
}

// kptfilesAbove returns a package's Kptfile, then those of its parents.
func kptfilesAbove(pkg string, resources []*input.Resource) (kptfiles []*yaml.Node) {
	for dir := pkg; ; dir = path.Dir(dir) {
		for _, res := range resources {
			if res.Role == input.RoleKptfile && res.Dir() == dir {
				kptfiles = append(kptfiles, res.Doc)
			}
		}
		if dir == path.Dir(dir) {
			return kptfiles
		}
	}
}

func placeOfSetting(configs []*input.Config, field string, says func(spec.Settings) bool) report.Place {
	for _, c := range configs {
		if says(c.Settings) {
			return c.At.Child(field)
		}
	}
	return report.Place{}
}

// placeOfNeed returns the first entry of a config that needs the store.
func placeOfNeed(configs []*input.Config) report.Place {
	for _, c := range configs {
		for _, g := range c.Generators {
			if at, ok := g.FirstStoreUse(); ok {
				return at
			}
		}
	}
	return placeOfSetting(configs, "seal", func(s spec.Settings) bool { return s.Seal != nil })
}
