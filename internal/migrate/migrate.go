// Package migrate moves a repository of kustomizations to Mintage, and checks that
// each still builds the same objects.
package migrate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/sops"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// Options say how a repository is read and built.
type Options struct {
	// Flags holds the system and the identity.
	Flags     job.Job
	Kustomize kustomization.Options
	// Fetch allows the builds to fetch remote bases.
	Fetch bool
}

// Migration is a checked move that is yet to be written. Its exported fields hold
// no secret value, and their paths are absolute.
type Migration struct {
	Moves  []Move
	Stores []*Store
	Files  []File
	// Seals are the configs whose output Flux deploys.
	Seals []Seal
	// Unread are the encrypted files that no kustomization reads afterwards.
	Unread []string
	// Left is what stays as it is, and Notes what else the user should know.
	Left, Notes []Remark
	// Checked counts the kustomizations that were built before and after.
	Checked int

	flags job.Job
}

// Move says that a generator now makes an object, such as "Secret db".
type Move struct{ Object, From, To string }

// Remark is a sentence about a file or a folder.
type Remark struct{ Path, Text string }

// Plan works out how to move in the kustomizations under dir, and writes nothing.
// If any would build differently afterwards, it logs where and returns nil.
func Plan(ctx context.Context, dir string, o Options, log *report.Log) *Migration {
	at := report.Place{File: dir}
	dir = system.WithoutLinks(o.Flags.Sys.Abs(dir))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		log.Errorf(at, "this is no folder; check the path")
		return nil
	}
	s, err := surveyOf(system.RepositoryOf(dir), dir)
	if err != nil {
		log.Errorf(at, "%v", err)
		return nil
	}

	p := newPlanner(dir, s, o)
	defer p.checker.stores.Close()
	changed := p.moveAll(ctx, s)
	if len(p.folders) == 0 && len(p.result.Left) == 0 {
		log.Errorf(at, "there is no kustomization and no SOPS file here; check the path")
		return nil
	}
	files, err := p.draft(ctx)
	if err != nil {
		log.Errorf(at, "%v", err)
		return nil
	}
	for _, f := range s.folders {
		if changed[f] && p.checker.compare(ctx, f, files, log) {
			p.result.Checked++
		}
	}
	if log.Failed() {
		log.Errorf(report.Place{}, "nothing was written, since the move would change what is deployed; fix the errors above, or migrate other folders alone")
		return nil
	}
	return p.result
}

// planner gathers a migration, folder by folder.
type planner struct {
	dir     string
	folders []*folder // under dir
	opener  *opener
	checker *checker
	result  *Migration
}

func newPlanner(dir string, s *survey, o Options) *planner {
	sys := o.Flags.Sys
	files := &opener{
		sops: sops.Opener{Sys: sys, Root: s.top, Identity: o.Flags.Identity},
		name: func(path string) string { return Name(sys, path) },
	}
	return &planner{
		dir: dir, opener: files, result: &Migration{flags: o.Flags},
		folders: slices.DeleteFunc(slices.Clone(s.folders), func(f *folder) bool { return !system.Contains(dir, f.dir) }),
		checker: &checker{Options: o, opener: files, stores: &store.Batch{Dry: true}, plain: map[string][]byte{}, before: map[*folder]built{}},
	}
}

// Name returns a path as the user would write it.
func Name(sys system.System, path string) string {
	if here := system.WithoutLinks(sys.Dir); system.Contains(here, path) {
		return relative(here, path)
	}
	return path
}

// moveAll moves what can be moved, and returns the kustomizations that are affected.
func (p *planner) moveAll(ctx context.Context, s *survey) map[*folder]bool {
	var all []*source
	for _, f := range s.folders {
		all = append(all, sourcesOf(f, s.encrypted)...)
	}
	// Every build needs all manifests opened, so they are read before the first.
	readable := map[*folder][]*source{}
	for _, from := range all {
		if !slices.Contains(p.folders, from.folder) {
			continue
		}
		if err := from.read(ctx, p.opener, s.shows); err != nil {
			p.leave(from.path(), err)
			continue
		}
		readable[from.folder] = append(readable[from.folder], from)
		if from.field == resourcesField {
			p.checker.plain[from.path()] = from.files[0].plain
		}
	}

	changed := map[*folder]bool{}
	for _, f := range p.folders {
		if p.moveFolder(ctx, f, readable[f], s.encrypted) {
			for _, builder := range f.builders() {
				changed[builder] = true
			}
		}
	}
	p.account(s, all)
	return changed
}

func (p *planner) leave(path string, why error) {
	p.result.Left = append(p.result.Left, Remark{path, strings.TrimPrefix(why.Error(), p.opener.name(path)+": ")})
}

// account says what becomes of each file that the sources named. A plugin's config
// that nothing lists any more is removed. An encrypted file stays, for the user to
// delete once the stores are committed.
func (p *planner) account(s *survey, sources []*source) {
	moved, needed := map[string]bool{}, map[string]bool{}
	for _, from := range sources {
		for _, path := range from.paths() {
			moved[path], needed[path] = moved[path] || from.moved, needed[path] || !from.moved
		}
	}
	for _, f := range s.folders {
		for _, path := range f.generatorFiles() {
			needed[path] = true
		}
	}
	for _, from := range sources {
		if path := from.path(); from.field == generatorsField && !kustomization.IsInline(from.entry) && !needed[path] && system.Contains(p.dir, path) {
			p.result.remove(path)
			delete(moved, path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(moved)) {
		if !needed[path] {
			p.result.Unread = append(p.result.Unread, path)
		}
	}
	for _, path := range s.encrypted {
		if system.Contains(p.dir, path) && !moved[path] && !needed[path] {
			p.leave(path, errors.New(`no kustomization lists it in a form that can be read, as a resource or in the file of a plugin's config; "mintage store import FILE" can take its values`))
		}
	}
	slices.SortFunc(p.result.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
}

// draft puts the new stores into the checker's batch, and returns the new files
// as kustomize is to see them.
func (p *planner) draft(ctx context.Context) (map[string][]byte, error) {
	sealed, err := p.result.stage(ctx, p.checker.stores)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, f := range p.result.Files {
		files[f.Path] = f.content
	}
	for _, update := range sealed {
		for path, content := range update.Files() {
			if files[path] = content; bytes.Contains(content, []byte("\nsops:")) {
				f, err := p.opener.decrypt(ctx, path, content)
				if err != nil {
					return nil, fmt.Errorf("the sealed output doesn't open: %w", err)
				}
				files[path] = f.plain
			}
		}
	}
	return files, nil
}

// NeedsMintage reports whether a kustomization will run one of the new configs.
func (m *Migration) NeedsMintage() bool {
	return slices.ContainsFunc(m.Moves, func(v Move) bool {
		return !slices.ContainsFunc(m.Seals, func(s Seal) bool { return s.Config == v.To })
	})
}
