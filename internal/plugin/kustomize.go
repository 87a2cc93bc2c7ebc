package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/system"
)

// Kustomize is Mintage as a legacy plugin of kustomize.
type Kustomize struct {
	links []link
	self  string // the program that they should lead to
}

// ForKustomize returns the plugin in the folder where kustomize looks.
func ForKustomize(sys system.System) (Kustomize, error) {
	home := sys.Getenv("KUSTOMIZE_PLUGIN_HOME")
	if home == "" {
		config := sys.Getenv("XDG_CONFIG_HOME")
		if config == "" && sys.Home() == "" {
			return Kustomize{}, errors.New("there is no home folder; set KUSTOMIZE_PLUGIN_HOME")
		}
		home = filepath.Join(cmp.Or(config, filepath.Join(sys.Home(), ".config")), "kustomize", "plugin")
	}
	self, err := os.Executable()
	return Kustomize{linksUnder(sys.Abs(home), runtime.GOOS), self}, err
}

// Install makes the links. With force it moves other programs aside.
func (k Kustomize) Install(force bool) error {
	for _, l := range k.links {
		if l.state(k.self) == foreign && !force {
			return fmt.Errorf("%s is another program; use --force to move it aside", l.path)
		}
	}
	return installLinks(k.links, k.self, os.Symlink)
}

// Remove removes the links, and puts back what Install moved aside.
func (k Kustomize) Remove() error {
	for _, l := range k.links {
		if !l.state(k.self).isMintage() {
			continue
		}
		if err := os.Remove(l.path); err != nil {
			return err
		}
		if err := os.Rename(l.aside(), l.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Status returns a line for each link.
func (k Kustomize) Status() string {
	var lines strings.Builder
	for _, l := range k.links {
		fmt.Fprintf(&lines, "%-20s  %-18s  %-15s  %s\n", l.apiVersion, l.kind, l.state(k.self), l.path)
	}
	return lines.String()
}

func linksUnder(home, goos string) (links []link) {
	for _, l := range []link{
		{apiVersion: spec.APIVersion, kind: spec.KindMintage},
		{apiVersion: spec.APIVersion, kind: spec.KindSecretGenerator},
		{apiVersion: spec.APIVersion, kind: spec.KindConfigMapGenerator},
		{apiVersion: spec.Lok8sAPIVersion, kind: spec.KindSecret},
	} {
		l.path = filepath.Join(home, l.apiVersion, strings.ToLower(l.kind), l.kind)
		links = append(links, l)
		// There kustomize looks for the file without an extension, and then runs the one with it.
		if goos == "windows" {
			l.path += ".exe"
			links = append(links, l)
		}
	}
	return links
}
