package store

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

// Package describes the package that holds a Store resource.
type Package struct {
	Name string
	// Upstream is where the package was fetched from, or "".
	Upstream string
	// NoPersist says why a change to the resource would be lost, or is "".
	NoPersist string
}

// PackageOf reads Kptfiles: the package's own, then those above it, since a
// subpackage arrives with its parent. Any may be nil.
func PackageOf(kptfiles ...*yaml.Node) Package {
	var p Package
	for _, kptfile := range kptfiles {
		p.Name = cmp.Or(p.Name, node.Text(kptfile, "metadata", "name"))
		git := node.Get(kptfile, "upstream", "git")
		if repo := strings.TrimRight(node.Text(git, "repo"), "/"); repo != "" && p.Upstream == "" {
			// Without the ref, which every update changes.
			p.Upstream = strings.TrimSuffix(withoutCredentials(repo), ".git") + path.Join("/", node.Text(git, "directory"))
		}
	}
	return p
}

func withoutCredentials(repo string) string {
	scheme, rest, isURL := strings.Cut(repo, "://")
	host, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(host, "@"); isURL && at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return repo
}

// owner is the package that wrote a record. Each record has its own, because
// "kpt pkg update" brings upstream's values in one by one.
type owner struct {
	Name     string `json:"name,omitempty"`
	Upstream string `json:"upstream,omitempty"`
}

func (s *Store) owner() *owner {
	if s.pkg == nil {
		return nil
	}
	return &owner{s.pkg.Name, s.pkg.Upstream}
}

// checkOwner refuses values that arrived from upstream. A fetched package has an
// upstream that its source didn't have, so that tells them apart even where the
// two share a name.
func (v *volume) checkOwner() error {
	p := v.store.pkg
	if p == nil || p.Upstream == "" || v.store.options.AcceptForeign {
		return nil
	}
	for _, name := range append(v.files.list(recordsDir), v.files.list(sealedDir)...) {
		var r record // a sealed record has the same field for its owner
		if decode(v.files.read(name), &r) != nil || r.Owner == nil || r.Owner.Upstream == p.Upstream {
			continue
		}
		what := "a sealed Secret"
		if r.Name != "" {
			what = r.String()
		}
		return fmt.Errorf("%s holds values that came from upstream, where others know them: %s was stored by the package %q; "+
			"after \"kpt pkg update\", restore your own Store file from Git; after \"kpt pkg get\", start afresh: delete that file "+
			"and the generated Secrets, and run %s; if the values are yours and only the upstream "+
			"has moved, run %s", v, what, r.Owner.Name, v.store.Hints().Command("init", "--package"), v.store.Hints().Command("adopt"))
	}
	return nil
}

// Adopt makes the package the owner of all that its Store holds, and returns
// the entries that had another. The store is opened with AcceptForeign.
func (ed *Editor) Adopt() (adopted []ID, err error) {
	own := ed.vol.store.owner()
	if own == nil {
		return nil, fmt.Errorf("%s is not in a package, and only a package's Store has an owner; name its file with --store", ed.vol)
	}
	entries, err := ed.entries.all()
	for _, e := range entries {
		if e.Owner != nil && *e.Owner != *own {
			e.Owner, adopted = own, append(adopted, e.ID)
			e.save()
		}
	}
	for _, name := range ed.files.list(sealedDir) {
		if sealed, _ := ed.vol.readSealed(name); sealed != nil && sealed.Owner != nil && *sealed.Owner != *own {
			sealed.Owner = own
			ed.files.write(name, encode(sealed))
		}
	}
	return adopted, err
}
