package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/spec"
)

// pluginLink is where kustomize looks for the program of one kind.
type pluginLink struct{ apiVersion, kind, path string }

// The states of a link.
const (
	linkAbsent  = "not installed"
	linkOurs    = "installed"
	linkOther   = "another mintage"
	linkForeign = "another program"
)

func (a *app) pluginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugin",
		Short: "Manage Mintage as a plugin of kustomize or Helm 4",
		Long: `Plugin manages links to this program under $KUSTOMIZE_PLUGIN_HOME (by default
~/.config/kustomize/plugin), for Mintage's kinds and for lok8s's Secret. With them,
"kustomize build --enable-alpha-plugins" runs configs that have no function annotation.
On Windows, making the links takes Developer Mode or an administrator.

With --helm it manages Helm 4's post-renderer plugin "mintage" instead, under $HELM_PLUGINS.`,
	}
	var force, forHelm bool
	cmd.PersistentFlags().BoolVar(&forHelm, "helm", false, "manage the plugin of Helm 4, not that of kustomize")
	either := func(kustomize func() error, helm func(helmPlugin) error) func(*cobra.Command, []string) error {
		return func(*cobra.Command, []string) error {
			if forHelm {
				return a.withHelmPlugin(helm)
			}
			return kustomize()
		}
	}
	install := &cobra.Command{
		Use: "install", Short: "Link this program into the plugin folder", Args: cobra.NoArgs,
		RunE: either(func() error { return kustomizePlugin{a}.installPlugin(force) }, helmPlugin.install),
	}
	install.Flags().BoolVar(&force, "force", false, "move another program that is in the way aside; remove puts it back")
	cmd.AddCommand(install, &cobra.Command{
		Use: "list", Short: "Show which links are in place", Args: cobra.NoArgs,
		RunE: either(kustomizePlugin{a}.listPlugin, func(helmPlugin) error { return nil }),
	}, &cobra.Command{
		Use: "remove", Short: "Remove the links to Mintage", Args: cobra.NoArgs,
		RunE: either(kustomizePlugin{a}.removePlugin, helmPlugin.remove),
	})
	return cmd
}

// kustomizePlugin manages the links by which kustomize finds Mintage as a legacy plugin.
type kustomizePlugin struct{ app *app }

func (k kustomizePlugin) installPlugin(force bool) error {
	links, self, err := k.pluginLinks()
	if err != nil {
		return err
	}
	for _, link := range links {
		if link.state(self) == linkForeign && !force {
			return fmt.Errorf("%s is another program; use --force to move it aside", link.path)
		}
	}
	if err := installLinks(links, self, os.Symlink); err != nil {
		return err
	}
	return k.listPlugin()
}

func (k kustomizePlugin) listPlugin() error {
	links, self, err := k.pluginLinks()
	for _, link := range links {
		fmt.Fprintf(k.app.stdout, "%-20s  %-18s  %-15s  %s\n", link.apiVersion, link.kind, link.state(self), link.path)
	}
	return err
}

func (k kustomizePlugin) removePlugin() error {
	links, self, err := k.pluginLinks()
	if err != nil {
		return err
	}
	for _, link := range links {
		if state := link.state(self); state != linkOurs && state != linkOther {
			continue
		}
		if err := os.Remove(link.path); err != nil {
			return err
		}
		if err := os.Rename(link.aside(), link.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return k.listPlugin()
}

// pluginLinks returns the links, and the program that they should lead to.
func (k kustomizePlugin) pluginLinks() (links []pluginLink, self string, err error) {
	home := k.app.sys.Getenv("KUSTOMIZE_PLUGIN_HOME")
	if home == "" {
		config := k.app.sys.Getenv("XDG_CONFIG_HOME")
		if config == "" && k.app.sys.Home() == "" {
			return nil, "", errors.New("there is no home folder; set KUSTOMIZE_PLUGIN_HOME")
		}
		home = filepath.Join(cmp.Or(config, filepath.Join(k.app.sys.Home(), ".config")), "kustomize", "plugin")
	}
	if self, err = os.Executable(); err != nil {
		return nil, "", err
	}
	return linksUnder(k.app.sys.Abs(home), runtime.GOOS), self, nil
}

func linksUnder(home, system string) (links []pluginLink) {
	for _, link := range []pluginLink{
		{apiVersion: spec.APIVersion, kind: spec.KindMintage},
		{apiVersion: spec.APIVersion, kind: spec.KindSecretGenerator},
		{apiVersion: spec.APIVersion, kind: spec.KindConfigMapGenerator},
		{apiVersion: spec.Lok8sAPIVersion, kind: spec.KindSecret},
	} {
		link.path = filepath.Join(home, link.apiVersion, strings.ToLower(link.kind), link.kind)
		links = append(links, link)
		// There kustomize looks for the file without an extension, and then runs the one with it.
		if system == "windows" {
			link.path += ".exe"
			links = append(links, link)
		}
	}
	return links
}

func (l pluginLink) state(self string) string {
	if _, err := os.Lstat(l.path); err != nil {
		return linkAbsent
	}
	switch target, _ := os.Readlink(l.path); {
	case target == self:
		return linkOurs
	case strings.HasPrefix(filepath.Base(target), "mintage"):
		return linkOther
	}
	return linkForeign
}

func (l pluginLink) aside() string { return l.path + ".before-mintage" }

// installLinks makes every link under a temporary name before it moves anything,
// since Windows lets only some users make links. If a move fails even so, the
// programs that were moved aside are put back.
func installLinks(links []pluginLink, self string, symlink func(target, name string) error) (err error) {
	const unfinished = ".new"
	for _, l := range links {
		if err := os.MkdirAll(filepath.Dir(l.path), 0o755); err != nil {
			return err
		}
		_ = os.Remove(l.path + unfinished) // an interrupted run may have left it
		defer os.Remove(l.path + unfinished)
		if err := symlink(self, l.path+unfinished); err != nil {
			return fmt.Errorf("%w; nothing was changed (on Windows, links need Developer Mode or an administrator)", err)
		}
	}
	for _, l := range links {
		if l.state(self) == linkForeign {
			if err := os.Rename(l.path, l.aside()); err != nil {
				return err
			}
			defer func() {
				if err != nil {
					err = errors.Join(err, os.Rename(l.aside(), l.path))
				}
			}()
		}
		if err := os.Rename(l.path+unfinished, l.path); err != nil {
			return err
		}
	}
	return nil
}
