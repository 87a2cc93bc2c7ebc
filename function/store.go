package function

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// withStore runs the stages that may need the store. If they find a value
// missing they run again under its lock, so the loser of a race never hashes a
// value of its own.
func (r *run) withStore(stages func()) {
	s := r.openStore()
	if r.mode.usesStore() && !r.log.Failed() {
		if err := s.Check(context.TODO()); err != nil {
			r.log.Errorf(r.placeOfSetting("storeId", func(s spec.Settings) bool { return s.StoreID != "" }), "%v", err)
		}
	}
	if r.log.Failed() {
		r.partial = true
		return
	}

	log := r.log
	tx, err := s.Resolve(context.TODO(), func(tx *store.Tx) {
		r.draft, r.log = draft{tx: tx}, &report.Log{}
		stages()
	})
	if err == nil {
		log.Add(r.log.Problems()...)
		err = tx.Err()
	}
	r.log, r.tx = log, tx
	if err != nil {
		r.partial = true
		r.log.Errorf(r.placeOfNeed(), "%v", err)
		return
	}
	for _, warning := range tx.Warnings() {
		r.log.Warnf(report.Place{}, "%s", warning)
	}
}

func (r *run) openStore() *store.Store {
	options := store.Options{
		Sys: r.job.Sys, Dir: r.job.Store, Root: r.job.RootDir(), IdentityFile: r.job.Identity,
		IDs: r.settings.storeIDs, Create: r.settings.createStore, Recipients: r.settings.recipients,
	}
	if !r.settings.storePackage {
		return store.Folder(options)
	}
	pkg := r.storePackage()
	about := store.PackageOf(r.kptfilesAbove(pkg)...)
	doc, isItem := r.storeResource(pkg)
	switch {
	case r.host.IsKustomize():
		about.NoPersist = `kustomize writes nothing back; mint with "mintage render --in-place" or kpt first`
	case !r.host.InPlace():
		about.NoPersist = "this render writes nothing back; run it once with --in-place"
	case !isItem:
		about.NoPersist = "the Store is not in the package being rendered; move it there"
	}
	r.storeIsFixed = about.NoPersist != ""
	return store.InPackage(doc, about, options)
}

// storePackage returns the one package whose configs keep their store in it.
func (r *run) storePackage() string {
	var first *config
	for _, c := range r.configs {
		if c.Settings.Store != spec.StorePackage {
			continue
		}
		if first = cmp.Or(first, c); first.source.pkg != c.source.pkg {
			r.log.Errorf(c.At.Child("store"), `%s keeps a store in another package, and a run has one store; `+
				`use "kpt fn render", or render each package alone`, first.At)
		}
	}
	return first.source.pkg
}

func (r *run) storeResource(pkg string) (doc *yaml.Node, isItem bool) {
	var found *resource
	for _, res := range slices.Concat(r.resources, r.extraResources()) {
		switch {
		case res.role != roleStore || res.pkg != pkg:
		case found != nil:
			r.log.Errorf(res.at(), "the package already has a store, %s; keep one", found.at())
		default:
			found, doc, isItem = res, res.doc, !res.outside
		}
	}
	return doc, isItem
}

// kptfilesAbove returns a package's Kptfile, then those of its parents.
func (r *run) kptfilesAbove(pkg string) []*yaml.Node {
	var kptfiles []*yaml.Node
	for dir := pkg; ; dir = path.Dir(dir) {
		for _, res := range r.resources {
			if res.role == roleKptfile && res.dir() == dir {
				kptfiles = append(kptfiles, res.doc)
			}
		}
		if dir == path.Dir(dir) {
			return kptfiles
		}
	}
}

// commitStore is the last thing that can fail a run. A value is on disk before
// any output holds it.
func (r *run) commitStore(output []*yaml.RNode) {
	if r.job.Strict && !r.log.Failed() && r.log.Has(report.Warning) {
		r.log.Errorf(report.Place{}, "warnings fail a strict run; mend them, or drop --strict")
	}
	if r.log.Failed() {
		return
	}
	steps := []func() error{r.memory.Commit, func() error { return r.tx.Commit(context.TODO()) }}
	if prepare := r.job.Prepare; prepare != nil {
		steps = slices.Insert(steps, 0, func() error { return prepare(output) })
	}
	if r.settings.storePackage {
		steps = append(steps[len(steps)-2:], steps[:len(steps)-2]...) // this store is part of the output
	}
	for _, step := range steps {
		if err := step(); err != nil {
			r.log.Errorf(report.Place{}, "%v", err)
			return
		}
	}
	r.reportMinted()
}

func (r *run) reportMinted() {
	var secrets []report.Resource
	keys := map[report.Resource][]string{}
	for _, id := range r.tx.Minted() {
		secret := report.Resource{APIVersion: "v1", Kind: spec.KindSecret, Name: id.Name, Namespace: id.Namespace}
		if keys[secret] == nil {
			secrets = append(secrets, secret)
		}
		keys[secret] = append(keys[secret], id.Key)
	}
	slices.SortFunc(secrets, func(a, b report.Resource) int { return strings.Compare(a.String(), b.String()) })
	for _, secret := range secrets {
		r.log.Infof(report.Place{Resource: secret}, "minted %s", strings.Join(sortedSet(keys[secret]), ", "))
	}
}

func (r *run) placeOfSetting(field string, says func(spec.Settings) bool) report.Place {
	for _, c := range r.configs {
		if says(c.Settings) {
			return c.At.Child(field)
		}
	}
	return report.Place{}
}

// placeOfNeed returns the first entry of a config that needs the store.
func (r *run) placeOfNeed() report.Place {
	for _, g := range r.generators {
		if at, ok := g.FirstStoreUse(); ok {
			return at
		}
	}
	return r.placeOfSetting("seal", func(s spec.Settings) bool { return s.Seal != nil })
}
