package store

import (
	"context"
	"fmt"

	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/store/kv"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/vault"
	"mintage.dev/mintage/internal/vault/address"
)

// Configured is a store in Vault that a config names. The zero value is none.
type Configured struct {
	Name    string
	approve func() error
}

// byConfig is what Locate says of a Configured store.
const byConfig = "the config"

// ConfiguredIn returns the store that a config in dir names. It opens only with the
// user's approval: a cloned repository must not use the token as it pleases.
func ConfiguredIn(sys system.System, root, dir, name string) Configured {
	return Configured{name, func() error { return allow.Require(sys, root, dir, Need(name)) }}
}

// Need is the approval that a Configured store needs.
func Need(name string) allow.Need {
	return allow.Need{Kind: allow.Vault, Text: name, About: "a store to read and change in Vault"}
}

// inVault is the Backend of a store in Vault or OpenBao.
type inVault struct {
	name     string // vault://MOUNT/PATH
	chosenBy string
	create   bool
	options  Options
	// last is the view that was opened last, or nil.
	last *kv.View
}

func newInVault(o Options, create bool) *Store {
	name, chosenBy := Locate(o)
	b := &inVault{name: name, chosenBy: chosenBy, create: create, options: o}
	s := newStore(b, o)
	s.vault = b
	return s
}

func (b *inVault) String() string { return "the store " + b.name }

// Open takes no lock. Instead a Commit fails with ErrConflict if another came first.
func (b *inVault) Open(ctx context.Context, _ bool) (Snapshot, error) {
	root, err := address.Store(b.name)
	if err != nil {
		return nil, fmt.Errorf("the name from %s is %w", b.chosenBy, err) // not quoted: it may hold a password
	}
	if b.chosenBy == byConfig {
		if err := b.options.Configured.approve(); err != nil {
			return nil, err
		}
	}
	client, err := vault.Connect(b.options.Sys)
	if err == nil {
		b.last, err = kv.Tree{Client: client, Root: root}.Open(ctx)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s can't be read: %w", b, err)
	case !b.last.Exists() && !b.create:
		return nil, fmt.Errorf("there is no store at %s (from %s); check the path, VAULT_ADDR and VAULT_NAMESPACE; "+
			"to create one there, which uses the values that the path already has, run \"%s\"", b.name, b.chosenBy, initCommand(b.name, b.options))
	}
	return newVaultFiles(ctx, b.last), nil
}

// errGone is the error for a value that another program has removed. Deleting a
// folder's file asks for a new value, but in Vault it is a side effect of writing
// the field beside it.
func (b *inVault) errGone(id ID, hints Hints) error {
	return fmt.Errorf("the value of %s is gone from Vault, as after a \"vault kv put\", which drops the fields that it isn't given; "+
		"bring it back with \"vault kv rollback -version=N %s/%s\" or %s, or for a new value run %s",
		id, b.last.Root, publicPath(id.Normal()), hints.Entry("set", id), hints.Entry("rotate", id))
}

// catchUp finishes the commit of a run that was interrupted, so that other
// programs see its values too. A token that may only read leaves that to others.
func (b *inVault) catchUp(ctx context.Context) {
	if b.last != nil {
		_ = b.last.Finish(ctx)
	}
}

// eraseOldVersions destroys the earlier versions that Vault keeps of the secrets
// that hold values.
func (b *inVault) eraseOldVersions(ctx context.Context) error {
	view, err := b.last.Open(ctx)
	if err != nil {
		return err
	}
	if err := view.Finish(ctx); err != nil {
		return err
	}
	paths, err := publicPaths(ctx, view)
	for _, dir := range []string{vaultIndex, vaultPrivate, vaultHistory, vaultSealed} {
		if err == nil {
			var more []string
			more, err = secretsIn(ctx, view, dir)
			paths = append(paths, more...)
		}
	}
	if err == nil {
		err = vault.Each(ctx, paths, func(ctx context.Context, path string) error {
			return view.Client.DestroyEarlier(ctx, view.Root+"/"+path)
		})
	}
	if err != nil {
		return err
	}
	return view.Sweep(ctx)
}
