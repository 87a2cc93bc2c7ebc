package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/vault/address"
)

func (c *storeCLI) pruneCommand() *cobra.Command {
	var yes, purge bool
	var built []string
	var k kustomizeFlags
	cmd := &cobra.Command{
		Use:   "prune [PATH...] [-k DIR]...",
		Short: "List or retire the entries that no config needs",
		Long: `List the entries that nothing under the paths needs. Name every package that uses the store.
Each kustomization there is built, and nothing is retired unless all of them build. -k builds just
one, and may fetch remote bases. A one-off of "kpt fn eval" leaves no config, so its entries are listed.

--yes retires the listed entries. A render that needs one after all gets it back. --purge erases all
of the store's retired values for good, also those that rotations left behind; a render that needs a
purged entry fails. -n limits --yes to a namespace.`,
		Example: `  mintage store prune apps/ platform/
  mintage store prune -k overlays/prod --yes --purge`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths)+len(built) == 0 {
				return usageErrorf("give at least one PATH, or -k")
			}
			if purge && c.namespace != "" {
				return usageErrorf("--purge erases retired values in every namespace of the store; leave out -n")
			}
			p := &pruning{namespace: c.namespace, yes: yes, purge: purge}
			if err := c.readNeeds(cmd.Context(), p, paths, built, k.build); err != nil {
				return err
			}
			c.stores.preferStoreOf(slices.Concat(paths, built))
			if c.stores.mayInherit() {
				c.stores.inherit(p.configs)
			}
			if err := c.stores.preferStoreOfBuilds(p); err != nil {
				return err
			}
			run := c.view
			if yes || purge {
				run = c.change
			}
			if err := run(cmd.Context(), p.run); err != nil {
				return err
			}
			c.printPruning(p)
			return nil
		},
	}
	cmd.Flags().StringArrayVarP(&built, "kustomize", "k", nil, "keep what the kustomization in `DIR` needs; may be repeated")
	k.addBuildFlags(cmd.Flags())
	cmd.Flags().BoolVar(&yes, "yes", false, "retire the entries that are listed")
	cmd.Flags().BoolVar(&purge, "purge", false, "erase every retired value for good")
	c.stores.render.AddVarFlag(cmd.Flags())
	return cmd
}

type pruning struct {
	namespace  string
	yes, purge bool
	configs    []placedConfig
	needed     []store.ID
	storeIDs   []string
	inVault    []string // the stores that the configs name
	folders    []string // the folder stores that the builds of -k use

	unneeded, purged []store.ID
}

func (c *storeCLI) readNeeds(ctx context.Context, p *pruning, paths, built []string, o kustomization.Options) error {
	var log report.Log
	note := func(path string, configs []placedConfig) {
		if len(configs) == 0 && !log.Failed() {
			log.Errorf(report.Place{File: path}, "there is no config here, so every entry would seem unneeded; check the path")
		}
		p.configs = append(p.configs, configs...)
		for _, config := range configs {
			if id := config.Settings.StoreID; id != "" {
				p.storeIDs = append(p.storeIDs, id)
			}
			if address.IsStore(config.Settings.Store) {
				p.inVault = append(p.inVault, config.Settings.Store)
			}
			p.needed = append(p.needed, config.needs(ctx, &log)...)
		}
	}
	for _, folder := range built {
		configs := c.stores.configs().configsInBuild(ctx, folder, o, &log)
		note(folder, configs)
		for _, config := range configs {
			if config.store != "" && !system.IsMissing(config.store) && !slices.Contains(p.folders, config.store) {
				p.folders = append(p.folders, config.store)
			}
		}
	}
	o.LocalOnly = true
	for _, path := range paths {
		configs := c.stores.configs().configsInFolder(path, &log)
		for _, folder := range c.stores.configs().kustomizationsUnder(path) {
			configs = append(configs, c.stores.configs().configsInBuild(ctx, folder, o, &log)...)
		}
		note(path, configs)
	}
	if log.Failed() {
		log.Errorf(report.Place{}, "nothing was retired, since it is not known what is needed; fix the errors above, or name just the folders that you deploy")
	}
	return c.finish(&log)
}

// preferStoreOf makes a single path the root if it has a store, as a render of it would.
func (f *storeFinder) preferStoreOf(paths []string) {
	o := f.options()
	if len(paths) > 1 || o.Root != f.app.sys.Abs("") {
		return
	}
	o.Root = system.FolderOf(f.app.sys.Abs(paths[0]))
	dir, _ := store.Locate(o)
	target, _ := findStoreFile(o, o.Root)
	configured, _ := f.configuredVault(o.Root)
	if _, err := os.Stat(dir); err == nil || target != nil || configured.Name != "" {
		f.root = o.Root
	}
}

// preferStoreOfBuilds follows a base, or a config's annotation, that keeps its values elsewhere.
func (f *storeFinder) preferStoreOfBuilds(p *pruning) error {
	switch dir, chosenBy := store.Locate(f.options()); {
	case chosenBy != "" || f.givenRoot() != "" || len(p.folders) == 0 || len(p.inVault) > 0 || slices.Contains(p.folders, dir):
	case len(p.folders) > 1:
		return fmt.Errorf("the builds use the stores %s; choose one with --store", strings.Join(p.folders, " and "))
	default:
		f.path = p.folders[0]
		fmt.Fprintf(f.app.stderr, "Using the store in %s.\n", f.path)
	}
	return nil
}

func (p *pruning) run(ed *store.Editor) (err error) {
	if len(p.storeIDs) > 0 && !slices.Contains(p.storeIDs, ed.ID()) {
		return fmt.Errorf("the configs are for the store %s, and this store is another; name the right one with --store",
			strings.Join(sorted.Set(p.storeIDs), " or "))
	}
	if len(p.inVault) > 0 && !slices.Contains(p.inVault, ed.Place()) {
		return fmt.Errorf("the configs are for the store %s, and this is %s; name theirs with --store", p.inVault[0], ed.Place())
	}
	if p.unneeded, err = ed.Unneeded(p.needed); err != nil {
		return err
	}
	p.unneeded = slices.DeleteFunc(p.unneeded, func(id store.ID) bool { return p.namespace != "" && id.Namespace != p.namespace })
	if p.yes {
		ed.Prune(p.unneeded)
	}
	if p.purge {
		p.purged, err = ed.Purge(p.needed)
	}
	return err
}

func (c *storeCLI) printPruning(p *pruning) {
	switch {
	case len(p.unneeded) == 0:
		fmt.Fprintln(c.stderr, "Every entry is needed.")
	case p.yes:
		c.printEntries("retired", p.unneeded)
	default:
		c.printEntries("unneeded", p.unneeded)
		fmt.Fprintln(c.stderr, "Add --yes to retire these.")
	}
	c.printEntries("erased the retired values of", p.purged)
}
