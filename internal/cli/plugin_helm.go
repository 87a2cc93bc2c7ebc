package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"mintage.dev/mintage/internal/helm"
)

// helmPlugin is Mintage's folder among Helm 4's plugins.
type helmPlugin struct {
	// file is the plugin's description, and link its command, which should lead to self.
	file, self string
	link       pluginLink
}

// withHelmPlugin does something to the plugin, and prints its state.
func (a *app) withHelmPlugin(do func(helmPlugin) error) error {
	dir, err := helm.PluginDir(a.sys)
	if err != nil {
		return err
	}
	p := helmPlugin{file: filepath.Join(dir, "plugin.yaml"), link: pluginLink{path: filepath.Join(dir, "mintage")}}
	if runtime.GOOS == "windows" {
		p.link.path += ".exe"
	}
	if p.self, err = os.Executable(); err != nil {
		return err
	}
	if err := do(p); err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "Helm 4 plugin %s  %s  %s\n", helm.PluginName, p.state(), dir)
	return err
}

func (p helmPlugin) state() string {
	heading, _, _ := strings.Cut(helm.PluginFile, "\n")
	switch content, err := os.ReadFile(p.file); {
	case errors.Is(err, fs.ErrNotExist):
		return linkAbsent
	case !strings.HasPrefix(string(content), heading):
		return linkForeign
	}
	return p.link.state(p.self)
}

func (p helmPlugin) install() error {
	if p.state() == linkForeign {
		return fmt.Errorf("%s is another plugin; remove it with \"helm plugin uninstall %s\"", filepath.Dir(p.file), helm.PluginName)
	}
	if err := installLinks([]pluginLink{p.link}, p.self, os.Symlink); err != nil {
		return err
	}
	return os.WriteFile(p.file, []byte(helm.PluginFile), 0o644)
}

func (p helmPlugin) remove() error {
	if state := p.state(); state != linkOurs && state != linkOther {
		return nil
	}
	if err := errors.Join(os.Remove(p.file), os.Remove(p.link.path)); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(p.file)) // unless it holds more
	return nil
}
