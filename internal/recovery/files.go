package recovery

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/dotenv"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/sops"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/system"
)

// importFile is one input of "store import".
type importFile struct {
	name      string
	dir       string // absolute; its approvals count for the file
	content   []byte
	encrypted *sops.File // nil for a plain file
}

// ReadPath returns the resources of a file or a folder, with SOPS files opened.
func (m Importer) ReadPath(ctx context.Context, path string, log *report.Log) []*yaml.Node {
	path = m.Sys.Abs(path)
	return m.open(ctx, system.FolderOf(path), importableFiles(path, log), log)
}

// ReadStream is ReadPath for a stream, which messages call name.
func (m Importer) ReadStream(ctx context.Context, name string, r io.Reader, log *report.Log) []*yaml.Node {
	return m.open(ctx, m.Sys.Dir, readImportFile(name, m.Sys.Dir, r, log), log)
}

func (m Importer) open(ctx context.Context, root string, files []importFile, log *report.Log) (items []*yaml.Node) {
	opener := sops.Opener{Sys: m.Sys, Root: root, Identity: m.Identity}
	var requests []sops.Request
	for _, f := range files {
		if f.encrypted != nil {
			requests = append(requests, sops.Request{File: f.encrypted, Dir: f.dir})
		}
	}
	opened := opener.Open(ctx, requests...)
	for _, f := range files {
		var err error
		if f.encrypted != nil {
			f.content, err, opened = opened[0].Plain, opened[0].Err, opened[1:]
		}
		switch {
		case err != nil:
		case f.encrypted == nil || f.encrypted.Format == sops.Binary || holdsResources(f.encrypted):
			for _, item := range manifest.LoadStream(f.name, bytes.NewReader(f.content), log).Items {
				items = append(items, item.YNode())
			}
		case m.As.Name == "":
			err = errors.New("it holds values and no Secret; name the generator that they are for with --as NAME")
		default:
			var secret *yaml.Node
			if secret, err = secretOfPairs(f, log); err == nil {
				items = append(items, secret)
			}
		}
		if err != nil {
			log.Errorf(report.Place{File: f.name}, "%v", err)
		}
	}
	return items
}

// secretOfPairs makes a Secret of an opened file of keys and values.
func secretOfPairs(f importFile, log *report.Log) (*yaml.Node, error) {
	var pairs []dotenv.Entry
	err := errors.New(`an INI file has no keys that a Secret could take; store it whole with "mintage store set NAME KEY < FILE"`)
	if f.encrypted.Format == sops.Dotenv {
		pairs, err = dotenv.Parse(string(f.content))
		if keys := dotenv.DifferentWhenRaw(string(f.content), pairs); len(keys) > 0 {
			log.Warnf(report.Place{File: f.name}, "%s: the quotes, outer spaces and comments are dropped, but sops, Flux and kustomize keep them in the value; "+
				`if they belong there, give the value with "mintage store set NAME KEY"`, strings.Join(keys, ", "))
		}
	} else if f.encrypted.Format != sops.INI {
		pairs, err = sops.Pairs(f.content)
	}
	secret, data := node.FromStringMap(map[string]string{"apiVersion": "v1", "kind": spec.KindSecret}), node.Mapping()
	for _, pair := range pairs {
		if node.Get(data, pair.Key) != nil {
			return nil, errors.New("it gives the key " + pair.Key + " twice; remove one")
		}
		node.Append(data, pair.Key, node.String(pair.Value))
	}
	node.Append(secret, "stringData", data)
	return secret, err
}

func holdsResources(f *sops.File) bool {
	return slices.ContainsFunc(f.Docs, func(doc *yaml.Node) bool {
		return node.Get(doc, "apiVersion") != nil && node.Get(doc, "kind") != nil
	})
}

// importableFiles reads a file, or those under a folder that may hold a Secret.
func importableFiles(path string, log *report.Log) (files []importFile) {
	if root := system.FolderOf(path); root != path {
		return readImportPath(root, path, log)
	}
	// The slash has a link to a folder followed.
	err := filepath.WalkDir(path+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		hidden := err == nil && filepath.Clean(name) != path && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || !manifest.HasExtension(name):
		case entry.Type().IsRegular():
			files = append(files, slices.DeleteFunc(readImportPath(path, name, log), holdsNoSecret)...)
		case !entry.IsDir():
			log.Warnf(report.Place{File: name}, "a link is not followed; import the file by its name if it holds a Secret")
		}
		return nil
	})
	if err != nil {
		log.Errorf(report.Place{}, "%v", err)
	}
	return files
}

// holdsNoSecret spares the files of a folder that need not be parsed or opened.
func holdsNoSecret(f importFile) bool {
	if f.encrypted == nil {
		return !bytes.Contains(bytes.ReplaceAll(f.content, []byte{0}, nil), []byte(spec.KindSecret)) // NULs as in UTF-16
	}
	return !slices.ContainsFunc(f.encrypted.Docs, func(doc *yaml.Node) bool {
		kind := node.Text(doc, "kind")
		return kind == spec.KindSecret || strings.HasSuffix(kind, "List") || sops.IsCiphertext(kind)
	})
}

func readImportPath(root, path string, log *report.Log) []importFile {
	name, _ := filepath.Rel(root, path)
	file, err := os.Open(path)
	if err != nil {
		log.Errorf(report.Place{}, "%v", err)
		return nil
	}
	defer file.Close()
	return readImportFile(name, filepath.Dir(path), file, log)
}

func readImportFile(name, dir string, r io.Reader, log *report.Log) []importFile {
	f := importFile{name: name, dir: dir}
	var err error
	if f.content, err = manifest.ReadAll(r); err == nil {
		f.encrypted, err = sops.Parse(name, f.content)
	}
	if err != nil {
		log.Errorf(report.Place{File: name}, "%v", err)
		return nil
	}
	return []importFile{f}
}

// KeyServices lists the key services of the files that "store import" would open.
func KeyServices(path string) (requests []allow.Request) {
	var unheard report.Log // a broken file is for the import to report
	for _, f := range importableFiles(path, &unheard) {
		if f.encrypted == nil {
			continue
		}
		for _, need := range f.encrypted.Needs() {
			requests = append(requests, allow.Request{Need: need, At: report.Place{File: f.name}, Dir: f.dir})
		}
	}
	return requests
}
