package generators

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/vault"
)

func init() { implement(vaultEntry) }

// VaultNeed is the approval that a vault entry needs: to read its secret.
func VaultNeed(v spec.Vault) allow.Need {
	return allow.Need{Kind: allow.Vault, Text: v.Path, About: "a secret to read from Vault"}
}

// vaultRead is one version of a secret. A run reads each once, so that its fields go together.
type vaultRead struct {
	path    string
	version int
}

type vaultResult struct {
	secret vault.Secret
	err    error
}

func vaultEntry(v *spec.Vault) entry {
	return entry{outside: true, resolve: single(func(t *task) (value, error) {
		if err := t.owner.mayRead(*v); err != nil {
			return value{}, err
		}
		if t.Memory.vault == nil {
			t.Memory.vault = t.owner.resolver.readVault()
		}
		result := t.Memory.vault[vaultRead{v.Path, v.Version}]
		if result == nil {
			return value{}, errors.New("the approvals changed while they were read; run again")
		}
		secret, err := result.secret, result.err
		switch text := secret.Fields.Text(v.Field); {
		case err != nil:
			return value{}, err
		case secret.Version == 0 && v.Version > 0:
			return value{}, fmt.Errorf("there is no version %d of %s in Vault; \"vault kv metadata get %[2]s\" lists those that it keeps", v.Version, v.Path)
		case secret.Version == 0:
			return value{}, fmt.Errorf("there is no secret %s in Vault; write the path as \"vault kv get\" takes it, without data/", v.Path)
		case text == nil:
			return value{}, fmt.Errorf("%s in Vault has no field %q; \"vault kv get %[1]s\" shows its fields", v.Path, v.Field)
		default:
			return plain(text), nil
		}
	})}
}

func (s *taskSet) mayRead(v spec.Vault) error {
	w := s.resolver.world
	return allow.Require(w.Sys, w.Files.root, w.Files.abs(s.Dir, "."), VaultNeed(v))
}

// readVault reads the approved secrets of all generators, several at a time. If the
// server doesn't answer, the rest are not waited for.
func (r *Resolver) readVault() map[vaultRead]*vaultResult {
	results := map[vaultRead]*vaultResult{}
	for _, s := range r.sets {
		for _, v := range s.Vault {
			if key := (vaultRead{v.Path, v.Version}); results[key] == nil && s.mayRead(v) == nil {
				results[key] = &vaultResult{err: context.Canceled}
			}
		}
	}
	client, err := vault.Connect(r.world.Sys)
	if err == nil {
		err = vault.Each(r.ctx, slices.Collect(maps.Keys(results)), func(ctx context.Context, key vaultRead) error {
			secret, err := client.Read(ctx, key.path, key.version)
			if *results[key] = (vaultResult{secret, err}); errors.Is(err, vault.ErrTimedOut) || errors.Is(err, vault.ErrUnreachable) {
				return err
			}
			return nil
		})
	}
	for _, result := range results {
		if errors.Is(result.err, context.Canceled) {
			result.err = cmp.Or(err, result.err)
		}
	}
	return results
}
