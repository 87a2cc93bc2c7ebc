package plugin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"mintage.dev/mintage/internal/helm"
	"mintage.dev/mintage/internal/system"
)

// Helm is Mintage's folder among Helm 4's plugins.
type Helm struct {
	// file is the plugin's description, and link its command, which should lead to self.
	file, self string
	link       link
}

// ForHelm returns the plugin in the folder where Helm looks.
func ForHelm(sys system.System) (Helm, error) {
	dir, err := helm.PluginDir(sys)
	if err != nil {
		return Helm{}, err
	}
	p := Helm{file: filepath.Join(dir, "plugin.yaml"), link: link{path: filepath.Join(dir, "mintage")}}
	if runtime.GOOS == "windows" {
		p.link.path += ".exe"
	}
	p.self, err = os.Executable()
	return p, err
}

// Status returns a line that says whether the plugin is in place.
func (p Helm) Status() string {
	return fmt.Sprintf("Helm 4 plugin %s  %s  %s\n", helm.PluginName, p.state(), filepath.Dir(p.file))
}

func (p Helm) state() state {
	heading, _, _ := strings.Cut(helm.PluginFile, "\n")
	switch content, err := os.ReadFile(p.file); {
	case errors.Is(err, fs.ErrNotExist):
		return absent
	case !strings.HasPrefix(string(content), heading):
		return foreign
	}
	return p.link.state(p.self)
}

// Install writes the plugin. It never takes the place of another, not even by force.
func (p Helm) Install(bool) error {
	if p.state() == foreign {
		return fmt.Errorf("%s is another plugin; remove it with \"helm plugin uninstall %s\"", filepath.Dir(p.file), helm.PluginName)
	}
	if err := installLinks([]link{p.link}, p.self, os.Symlink); err != nil {
		return err
	}
	return os.WriteFile(p.file, []byte(helm.PluginFile), 0o644)
}

// Remove removes the plugin, unless it is another program's.
func (p Helm) Remove() error {
	if !p.state().isMintage() {
		return nil
	}
	if err := errors.Join(os.Remove(p.file), os.Remove(p.link.path)); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(p.file)) // unless it holds more
	return nil
}
