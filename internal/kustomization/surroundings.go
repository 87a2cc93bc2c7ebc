package kustomization

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/system"
)

// Where the image looks for its root and its store.
const (
	imageRoot  = "/src"
	imageStore = "/store"
)

// modeVariables only make a run do less, so any repository may set them.
var modeVariables = []string{
	"MINTAGE_FROZEN", "MINTAGE_SECRETS", "LOK8S_SECRETS_NO_MINT", "LOK8S_SECRETS_DISABLE", "LOK8S_SECRETS_OUTPUT",
}

// job returns the job that kustomize would have started for a call: in the
// kustomization's folder, with the root and the store that the config's
// annotation gives. The user's own flags win.
//
// The annotation is the repository's word. Without --enable-exec it can't choose
// an identity, and only "env" entries see its variables: PATH or BASH_ENV would
// let it run a program. A store in Vault needs approval in any case.
func (c call) job(flags job.Job, o Options) (job.Job, error) {
	j := flags
	j.Store, j.Root, j.Identity = absolute(j.Sys, j.Store), absolute(j.Sys, j.Root), absolute(j.Sys, j.Identity)
	j.Sys.Dir, j.Folder = c.folder, c.folder
	j.Deployer, j.Interim = cmp.Or(j.Deployer, j.Host), !c.isLast
	j.Host, j.Items, j.FunctionConfig, j.Configs = host.KustomizeTransformer, c.items, c.config, c.further
	if c.generates {
		j.Host, j.Namespace = host.KustomizeGenerator, "" // the kustomization may yet give it one
	}
	if c.function == nil {
		return j, nil
	}

	said, err := c.annotated(j.Sys, o)
	if err != nil {
		return j, err
	}
	trusted := o.Functions.EnableExec
	if j.Root == "" && said.Root != "" && !trusted && !o.LoadAnywhere && !isWithin(j.Sys.Abs(said.Root), system.RepositoryOf(c.folder)) {
		return j, fmt.Errorf("its annotation would let it read the files in %s; if you trust it, add --load-restrictor LoadRestrictionsNone", j.Sys.Abs(said.Root))
	}
	j.Store, j.Root = cmp.Or(j.Store, said.Store), cmp.Or(j.Root, said.Root)
	j.Strict, j.Frozen = j.Strict || said.Strict, j.Frozen || said.Frozen
	if said.Vars != nil {
		maps.Copy(said.Vars, j.Vars)
		j.Vars = said.Vars
	}
	j.Sys.Inputs = said.Sys.Environ
	if trusted && c.function.Container.Image == "" {
		j.Identity, j.Sys.Environ = cmp.Or(j.Identity, said.Identity), slices.Concat(j.Sys.Environ, said.Sys.Environ)
	}
	j.Disown(job.LaunchIn(c.config))
	if flags.Store != "" {
		j.Store, j.LaunchVault = absolute(flags.Sys, flags.Store), ""
	}
	for _, name := range modeVariables {
		if value := said.Sys.Getenv(name); value != "" && j.Sys.Getenv(name) == "" {
			j.Sys.Environ = append(slices.Clip(j.Sys.Environ), name+"="+value)
		}
	}
	return j, nil
}

// annotated returns the flags and variables that a call's annotation gives, with
// a container's paths turned into the host's.
func (c call) annotated(user system.System, o Options) (said job.Job, err error) {
	for _, variable := range slices.Concat(c.function.Exec.Env, c.function.Container.Env, o.Functions.Env) {
		if strings.Contains(variable, "=") {
			said.Sys.Environ = append(said.Sys.Environ, variable)
		} else if value, ok := user.LookupEnv(variable); ok {
			said.Sys.Environ = append(said.Sys.Environ, variable+"="+value)
		}
	}
	arguments := pflag.NewFlagSet("mintage", pflag.ContinueOnError)
	arguments.SetOutput(io.Discard)
	said.AddFlags(arguments)
	if err := arguments.Parse(c.function.Exec.Args); err != nil {
		return said, fmt.Errorf("the args of its annotation are not Mintage's: %w", err)
	} else if arguments.NArg() > 0 {
		return said, errors.New("the args of its annotation must be flags of Mintage's, such as --strict")
	}
	said.Store = cmp.Or(said.Store, said.Sys.Getenv("MINTAGE_STORE"), said.Sys.Getenv("PATH_SECRETS"))
	said.Root = cmp.Or(said.Root, said.Sys.Getenv("MINTAGE_ROOT"))
	if c.function.Container.Image == "" {
		return said, nil
	}

	volumes := mounts(slices.Clone(c.function.Container.StorageMounts))
	for _, mount := range o.Functions.Mounts {
		volumes = append(volumes, runtimeutil.StringToStorageMount(mount))
	}
	if !isAddress(said.Store) {
		if said.Store, err = volumes.onHost(cmp.Or(said.Store, imageStore)); err != nil {
			return said, err
		}
	}
	said.Root, err = volumes.rootOnHost(cmp.Or(said.Root, imageRoot))
	return said, err
}

// mounts are a container's. Their sources start from the kustomization's folder.
type mounts []runtimeutil.StorageMount

// onHost returns where a path of the container is, or "" if nothing is mounted there.
func (m mounts) onHost(inside string) (string, error) {
	var best *runtimeutil.StorageMount
	var rest string
	for _, mount := range m {
		if below, ok := pathBelow(inside, mount.DstPath); ok && (best == nil || len(below) < len(rest)) {
			best, rest = &mount, below
		}
	}
	switch {
	case best == nil:
		return "", nil
	case best.MountType != "bind":
		return "", fmt.Errorf("its container has a %s at %s, which only a container can see; mount a folder there", best.MountType, best.DstPath)
	}
	return filepath.Join(best.Src, rest, "."), nil
}

// rootOnHost returns the one folder that holds what the container's root holds.
func (m mounts) rootOnHost(inside string) (string, error) {
	root, err := m.onHost(inside)
	root = cmp.Or(root, ".")
	for _, mount := range m {
		if below, ok := pathBelow(mount.DstPath, inside); ok && filepath.Join(root, below) != filepath.Clean(mount.Src) {
			return "", fmt.Errorf("its container sees %s at %s; mount it under its own name, or mount the whole folder at %s", mount.Src, mount.DstPath, inside)
		}
	}
	return root, err
}

// pathBelow returns the rest of a container's path, if it is in a folder.
func pathBelow(inside, folder string) (rest string, ok bool) {
	return strings.CutPrefix(path.Join("/", inside)+"/", strings.TrimSuffix(path.Join("/", folder), "/")+"/")
}

func isAddress(store string) bool { return strings.Contains(store, "://") }

func absolute(sys system.System, path string) string {
	if path == "" || isAddress(path) {
		return path
	}
	return sys.Abs(path)
}

func isWithin(path, folder string) bool {
	return system.Contains(folder, system.WithoutLinks(path))
}
