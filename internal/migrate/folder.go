package migrate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/manifest/syntax"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/store"
)

// folderMove moves one kustomization.
type folderMove struct {
	*planner
	folder *folder
	editor *editor
	mode   fs.FileMode
	// count is how many configs the folder has gained.
	count int
}

// moveFolder moves a folder's lists and sources, and reports whether its kustomization changed.
func (p *planner) moveFolder(ctx context.Context, f *folder, sources []*source, encrypted []string) bool {
	hasLists := len(f.kustomization.ConfigMapGenerator)+len(f.kustomization.SecretGenerator) > 0
	if hasLists && f.isFlux {
		p.leave(f.file, errors.New("its generator lists stay, since Flux builds this folder and runs no functions"))
		hasLists = false
	}
	if hasLists && slices.ContainsFunc(f.generatorFiles(), func(path string) bool { return slices.Contains(encrypted, path) }) {
		p.leave(f.file, errors.New(`its generator lists stay, since they read SOPS files, which only Flux would decrypt; without Flux, move them by hand and add "decrypt: true"`))
		hasLists = false
	}
	if f.kustomization.Kind == "" {
		p.leave(f.file, whyUnreadable(f.file))
	}
	if !hasLists && len(sources) == 0 {
		return false
	}
	editor, err := newEditor(f.file)
	if err == nil {
		err = p.checker.canCheck(ctx, f)
	}
	if err != nil {
		p.leave(f.dir, err)
		return false
	}
	info, _ := os.Stat(f.file) // it has just been read
	m := &folderMove{planner: p, folder: f, editor: editor, mode: info.Mode().Perm()}

	if hasLists {
		if err := m.moveLists(ctx); err != nil {
			p.leave(f.file, fmt.Errorf("its generator lists stay, since Mintage refuses them: %w", err))
		}
	}
	for _, group := range m.assignStores(ctx, sources) {
		m.moveSecrets(group)
	}
	if m.count > 0 {
		content, err := editor.content()
		p.result.Files = append(p.result.Files, File{Path: f.file, Action: Edit, content: content, original: editor.original, mode: m.mode, err: err})
	}
	return m.count > 0
}

// whyUnreadable avoids kustomize's own words, which may quote a secret literal.
func whyUnreadable(kustomization string) error {
	content, _ := os.ReadFile(kustomization) // the survey has read it
	if _, err := manifest.Documents(content); err != nil {
		return fmt.Errorf("kustomize can't read it: %w", err)
	}
	return errors.New(`kustomize can't read it; "kustomize build" says why`)
}

func (m *folderMove) moveLists(ctx context.Context) error {
	config := newConfig(m.nextName(), execFunction)
	addLists(config, m.editor.doc)
	config, err := m.try(ctx, config, nil)
	if err != nil {
		return err
	}
	path := m.addConfig(m.freePath("mintage", ".yaml"), config)
	m.editor.dropLists()
	m.editor.insert(generatorsField, 0, node.String(filepath.Base(path))) // kustomize ran the lists first
	for _, list := range []struct{ field, kind string }{{configMapList, naming.ConfigMap}, {secretList, naming.Secret}} {
		for _, entry := range node.Items(config, list.field) {
			object := report.Resource{Kind: list.kind, Name: node.Text(entry, "name"), Namespace: node.Text(entry, "namespace")}
			m.result.Moves = append(m.result.Moves, Move{object.String(), m.folder.file, path})
		}
	}
	return nil
}

// try runs a config alone, and returns it with the concessions that it needs.
func (m *folderMove) try(ctx context.Context, config *yaml.Node, values *Store) (*yaml.Node, error) {
	run := func(config *yaml.Node) *report.Log {
		log, group, j := new(report.Log), engine.Group{Stores: &store.Batch{Dry: true}}, m.result.flags
		defer group.Stores.Close()
		if values != nil {
			if err := values.create(ctx, j, group.Stores); err != nil {
				log.Errorf(report.Place{}, "%v", err)
				return log
			}
			j.Store = values.Dir
		}
		j.Host, j.Folder, j.Preview, j.FunctionConfig = host.KustomizeGenerator, m.folder.dir, true, yaml.NewRNode(node.Copy(config))
		group.Render(ctx, j, log)
		return log
	}
	best := run(config)
	for _, concede := range concessions {
		if len(best.Problems()) == 0 {
			break
		}
		changed := node.Copy(config)
		concede(changed)
		if log := run(changed); len(log.Problems()) < len(best.Problems()) || best.Failed() && !log.Failed() {
			config, best = changed, log
		}
	}
	return config, firstError(best)
}

// storeGroup is a folder's sources whose values go into one store, and so get one config.
type storeGroup struct {
	store   *Store
	sources []*source
}

func (m *folderMove) assignStores(ctx context.Context, sources []*source) (groups []*storeGroup) {
	for _, from := range sources {
		s, isNew := storeFor(from, m.result.Stores, m.dir)
		config, err := m.try(ctx, withSecrets(newConfig("trial", ""), from), &Store{s.Dir, s.ID, s.Recipients, from.secrets})
		if err != nil {
			m.leave(from.path(), err)
			continue
		}
		for i, entry := range entriesOf(config) {
			from.secrets[i].entry = entry
		}
		if s.secrets = append(s.secrets, from.secrets...); isNew {
			m.result.Stores = append(m.result.Stores, s)
		}
		if !slices.ContainsFunc(groups, func(g *storeGroup) bool { return g.store == s }) {
			groups = append(groups, &storeGroup{store: s})
		}
		group := groups[slices.IndexFunc(groups, func(g *storeGroup) bool { return g.store == s })]
		group.sources = append(group.sources, from)
	}
	return groups
}

func withSecrets(config *yaml.Node, sources ...*source) *yaml.Node {
	entries := list()
	for _, from := range sources {
		for _, s := range from.secrets {
			entries.Content = append(entries.Content, s.entry)
		}
	}
	node.Append(config, secretList, entries)
	return config
}

// moveSecrets puts a config, or for Flux its sealed output, in the place of a group's sources.
func (m *folderMove) moveSecrets(g *storeGroup) {
	add, field := m.addGenerator, generatorsField
	if m.folder.isFlux {
		add, field = m.addSealed, resourcesField
	}
	config, entry := add(g)

	// The new entry stands where the first old one stood. Resources came before any generator.
	index, isPlaced := 0, false
	for _, from := range g.sources {
		if at := m.editor.remove(from.field, from.entry); from.field == field && at >= 0 && !isPlaced {
			index, isPlaced = at, true
		}
		if from.moved = true; from.field == resourcesField && !m.folder.isFlux {
			m.result.Notes = append(m.result.Notes, Remark{from.path(), "the build printed it encrypted, and will print it opened; " +
				"if Flux deploys it, by a Kustomization that is not in this repository, don't move it"})
		}
		for _, s := range from.secrets {
			m.result.Moves = append(m.result.Moves, Move{s.String(), from.path(), config})
			if s.hashedWithoutType {
				m.editor.insert("patches", -1, s.typePatch())
			}
		}
		for _, file := range from.files {
			if file.HasOtherKeys() {
				m.result.Notes = append(m.result.Notes, Remark{file.path, "a PGP key or a key service opens it too, and only its age recipients open the store"})
			}
		}
	}
	m.editor.insert(field, min(index, len(m.editor.list(field).Content)), node.String(entry))
}

// addGenerator adds a config for kustomize to run. It returns its path, and its entry.
func (m *folderMove) addGenerator(g *storeGroup) (path, entry string) {
	config := newConfig(m.nextName(), g.store.function(m.result.flags, m.folder.dir))
	setText(config, "storeId", g.store.ID)
	path = m.addConfig(m.freePath("mintage", ".yaml"), withSecrets(config, g.sources...))
	return path, filepath.Base(path)
}

// addSealed adds a config that Flux never sees, and a folder with its sealed output.
// It returns the config's path, and that folder's entry.
func (m *folderMove) addSealed(g *storeGroup) (path, entry string) {
	config, seal := newConfig(m.nextName(), ""), node.Mapping()
	setText(config, "storeId", g.store.ID)
	node.Append(seal, "recipients", list(g.store.Recipients...))
	node.Append(config, "seal", seal)
	withSecrets(config, g.sources...)

	s := Seal{Config: m.freePath("mintage", ".yaml"), Store: g.store.Dir, Output: m.freePath("sealed", ""), config: config}
	config.HeadComment = "# Flux deploys " + filepath.Base(s.Output) + "/. After a change, run in this folder:\n# " +
		s.Command(func(path string) string { return relative(m.folder.dir, path) })
	m.result.Seals = append(m.result.Seals, s)
	return m.addConfig(s.Config, config), filepath.Base(s.Output)
}

func (m *folderMove) addConfig(path string, config *yaml.Node) string {
	content, err := syntax.AppendDocument(nil, config)
	m.result.Files = append(m.result.Files, File{Path: path, Action: Create, content: content, mode: m.mode, err: err})
	m.count++
	return path
}

// nextName returns a name for a config. It has the number of its file, and so is no other's.
func (m *folderMove) nextName() string {
	number := strings.TrimPrefix(strings.TrimSuffix(filepath.Base(m.freePath("mintage", ".yaml")), ".yaml"), "mintage")
	return slug(filepath.Base(m.folder.dir)) + number
}

// freePath returns a path in the folder that neither the disk nor the migration has taken.
func (m *folderMove) freePath(stem, extension string) string {
	for n := 1; ; n++ {
		path := filepath.Join(m.folder.dir, numbered(stem, n)+extension)
		if _, err := os.Lstat(path); err != nil && !slices.ContainsFunc(m.result.Files, func(f File) bool { return f.Path == path }) &&
			!slices.ContainsFunc(m.result.Seals, func(s Seal) bool { return s.Output == path }) {
			return path
		}
	}
}

// A Seal is a config whose sealed output is committed, for Flux to deploy.
type Seal struct {
	Config, Store, Output string

	config *yaml.Node
}

// Command returns the command that writes the output again, with each path as name gives it.
func (s Seal) Command(name func(path string) string) string {
	return fmt.Sprintf("mintage render %s --store %s --output-dir %s", shell.Word(name(s.Config)), shell.Word(name(s.Store)), shell.Word(name(s.Output)))
}
