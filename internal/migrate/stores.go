package migrate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

const execFunction = "exec: {path: mintage}"

// A Store is an encrypted store that a migration creates.
type Store struct {
	Dir, ID    string
	Recipients []string

	secrets []*secret
}

// takes reports whether a source's values may join the store's: they have the
// same readers, and would not share an entry with another Secret.
func (s *Store) takes(from *source) bool {
	return slices.Equal(s.Recipients, from.recipients) && !slices.ContainsFunc(from.secrets, func(a *secret) bool {
		return slices.ContainsFunc(s.secrets, func(b *secret) bool { return a.id("") == b.id("") })
	})
}

// create puts the store and its values into a batch.
func (s *Store) create(ctx context.Context, flags job.Job, batch *store.Batch) error {
	options := store.Options{Sys: flags.Sys, Dir: s.Dir, Root: filepath.Dir(s.Dir), IdentityFile: flags.Identity, Batch: batch}
	_, err := store.NewAt(options).Change(ctx, func(ed *store.Editor) error {
		if _, err := ed.Encrypt(s.Recipients); err != nil {
			return err
		}
		var values []store.Given
		for _, secret := range s.secrets {
			values = append(values, secret.given()...)
		}
		if _, err := ed.Import(values, false); err != nil {
			return err
		}
		return ed.Init(s.ID)
	})
	return err
}

// storeFor returns the store that takes a source's values, which is one of stores
// or else a new one. A store lies in the folder of its environment: the outermost
// kustomization. A base that several share has one of its own, as it had one file.
func storeFor(from *source, stores []*Store, within string) (s *Store, isNew bool) {
	home := from.folder.dir
	if users := from.folder.environments(); len(users) == 1 && system.Contains(within, users[0].dir) {
		home = users[0].dir
	}
	for n := 1; ; n++ {
		dir := filepath.Join(home, ".mintage", numbered("store", n))
		i := slices.IndexFunc(stores, func(s *Store) bool { return s.Dir == dir })
		if i >= 0 && stores[i].takes(from) {
			return stores[i], false
		}
		if _, err := os.Lstat(dir); i < 0 && err != nil {
			id := slug(filepath.Join(filepath.Base(within), strings.TrimPrefix(home, within)))
			return &Store{Dir: dir, ID: numbered(id, n), Recipients: from.recipients}, true
		}
	}
}

// function returns the annotation by which kustomize runs a folder's config against the store.
func (s *Store) function(flags job.Job, folder string) string {
	if usual, _ := store.Locate(store.Options{Sys: flags.Sys, Root: folder}); usual == s.Dir {
		return execFunction
	}
	return fmt.Sprintf("exec: {path: mintage, args: [--store, %q]}", relative(folder, s.Dir))
}

func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return name + "-" + strconv.Itoa(n)
}

// slug makes a path fit for a resource's name or a store's id.
func slug(path string) string {
	const longest = 200
	name := regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(path), "-")
	if name = strings.Trim(name[max(0, len(name)-longest):], "-"); name == "" {
		return "app"
	}
	return name
}

func relative(from, to string) string {
	if path, err := filepath.Rel(from, to); err == nil {
		return filepath.ToSlash(path)
	}
	return to
}
