package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/inject"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// Plan is the output of a run, and what must be stored before anyone may use it.
type Plan struct {
	Items []*yaml.RNode
	// Values are the store's entries that change. They hold no value.
	Values []store.Change
	// Upkeep are the entries whose values stay, and are kept otherwise than before.
	Upkeep []store.Change
	// Objects are those that hold a value which changes.
	Objects []ObjectChange
	// Sealed tells what the run knows of sealed values, by their ciphertexts.
	Sealed map[string]build.SealedValue
	// Declared are the run's generators, if its job is an audit.
	Declared []Declared
	// References is the table by which the run found references.
	References *refs.Table
	// Read are the absolute paths of the files that the run has read.
	Read []string
	// Parts are the plans of the single runs, if this is the plan of a Group.
	Parts []*Plan

	store *store.Store
	// tx is nil once the store's changes are committed. A Group has a batch instead.
	tx        *store.Tx
	batch     *store.Batch
	minted    []store.ID
	cas       []inject.CA
	usedVars  []string
	renames   renameCheck
	isStrict  bool
	whyStrict string
	memory    *generators.Memory
	log       *report.Log
}

// newPlan returns the plan of a run, as far as its input and its store tell it.
func newPlan(j job.Job, in *input.Input, s *store.Store, tx *store.Tx, memory *generators.Memory, log *report.Log) *Plan {
	p := &Plan{
		Values: tx.Changes(), Upkeep: tx.Upkeep(), References: in.Settings.References, Read: in.FilesRead(),
		store: s, tx: tx, memory: memory, log: log,
		isStrict: j.Strict, whyStrict: j.WhyStrict, usedVars: usedVars(j, in), renames: renameCheck{store.UsageOf(tx), in.Generators, tx.Hints().Mint()},
	}
	if j.Batch == nil { // else the Group does
		p.renames.warn(log)
	}
	return p
}

// finish returns the plan, or nil if the run has failed. A store in the package is
// one of the items, so its changes go into them now.
func (p *Plan) finish(ctx context.Context, storeIsItem bool) *Plan {
	if p.log.Has(report.Warning) {
		p.failIfStrict(p.log)
	}
	if p.minted = p.tx.Minted(); storeIsItem && !p.log.Failed() {
		if err := p.commitStore(ctx); err != nil {
			p.log.Errorf(report.Place{}, "%v", err)
		}
	}
	if p.log.Failed() {
		p.Close()
		return nil
	}
	return p
}

func (p *Plan) failIfStrict(log *report.Log) {
	if p.isStrict && !log.Failed() {
		log.Errorf(report.Place{}, "%s", cmp.Or(p.whyStrict, "warnings fail a strict run; fix what they report, or drop --strict"))
	}
}

// Replaced returns the entries that had a value before, and that the plan changes.
func (p *Plan) Replaced() (ids []store.ID) {
	for _, c := range p.Values {
		if c.IsStored() && c.Reason != store.CauseNew {
			ids = append(ids, c.Normal())
		}
	}
	return ids
}

// Commit stores all that the run minted or none of it, and says so in the run's
// log. The caller outputs Items only afterwards, so that no value in use can be lost.
func (p *Plan) Commit(ctx context.Context) error {
	if err := p.memory.Commit(); err != nil {
		return err
	}
	if err := p.commitStore(ctx); err != nil {
		return err
	}
	logMinted(p.minted, p.log)
	return nil
}

func (p *Plan) commitStore(ctx context.Context) error {
	if p.batch != nil {
		return p.batch.Commit(ctx)
	}
	if p.tx == nil {
		return nil
	}
	if err := p.tx.Commit(ctx); err != nil {
		return err
	}
	p.Close()
	p.tx = nil
	return nil
}

// Close releases the store. What was not committed is dropped.
func (p *Plan) Close() {
	if p.batch != nil {
		p.batch.Close()
	}
	if p.tx != nil {
		p.tx.Close()
	}
}

func logMinted(minted []store.ID, log *report.Log) {
	keys := map[report.Resource][]string{}
	for _, id := range minted {
		secret := report.Resource{APIVersion: "v1", Kind: spec.KindSecret, Name: id.Name, Namespace: id.Namespace}
		keys[secret] = append(keys[secret], id.Key)
	}
	byName := func(a, b report.Resource) int { return strings.Compare(a.String(), b.String()) }
	for _, secret := range slices.SortedFunc(maps.Keys(keys), byName) {
		log.Infof(report.Place{Resource: secret}, "minted %s", strings.Join(sorted.Set(keys[secret]), ", "))
	}
}

func sealedValues(objects []*build.Object) map[string]build.SealedValue {
	all := map[string]build.SealedValue{}
	for _, o := range objects {
		maps.Copy(all, o.SealedValues)
	}
	return all
}
