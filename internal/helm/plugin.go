package helm

import (
	"errors"
	"path/filepath"
	"runtime"

	"mintage.dev/mintage/internal/system"
)

// PluginName is what "helm --post-renderer" takes.
const PluginName = "mintage"

// PluginFile describes the plugin to Helm 4. Its command is a link beside it, since
// Helm would cut a path at its spaces.
const PluginFile = `# Written by "mintage plugin install --helm".
apiVersion: v1
type: postrenderer/v1
name: ` + PluginName + `
version: 1.0.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: ${HELM_PLUGIN_DIR}/mintage
      args: [post-render]
`

// PluginDir returns the plugin's folder, where "helm env HELM_PLUGINS" says.
func PluginDir(sys system.System) (string, error) {
	var plugins string
	switch listed := filepath.SplitList(sys.Getenv("HELM_PLUGINS")); {
	case len(listed) > 0:
		plugins = listed[0]
	case sys.Getenv("HELM_DATA_HOME") != "":
		plugins = filepath.Join(sys.Getenv("HELM_DATA_HOME"), "plugins")
	case sys.Getenv("XDG_DATA_HOME") != "":
		plugins = filepath.Join(sys.Getenv("XDG_DATA_HOME"), "helm", "plugins")
	case sys.Home() == "":
		return "", errors.New("there is no home folder; set HELM_PLUGINS")
	case runtime.GOOS == "windows":
		plugins = filepath.Join(sys.Getenv("APPDATA"), "helm", "plugins")
	case runtime.GOOS == "darwin":
		plugins = filepath.Join(sys.Home(), "Library", "helm", "plugins")
	default:
		plugins = filepath.Join(sys.Home(), ".local", "share", "helm", "plugins")
	}
	return filepath.Join(sys.Abs(plugins), PluginName), nil
}
