package cli

import (
	"errors"

	"github.com/spf13/pflag"
	"sigs.k8s.io/kustomize/api/types"

	"mintage.dev/mintage/internal/kustomization"
)

// kustomizeFlags are -k, and the flags of "kustomize build" that go with it.
type kustomizeFlags struct {
	folder string
	build  kustomization.Options
	// own tells whether one of kustomize's flags was given.
	own *pflag.FlagSet
	// alwaysAllowed lets those flags be given without -k.
	alwaysAllowed bool
}

func (k *kustomizeFlags) add(flags *pflag.FlagSet) {
	flags.StringVarP(&k.folder, "kustomize", "k", "", "build the kustomization in `DIR`")
	k.addBuildFlags(flags)
}

func (k *kustomizeFlags) addBuildFlags(flags *pflag.FlagSet) {
	o, own := &k.build, pflag.NewFlagSet("kustomize", pflag.ContinueOnError)
	own.BoolVar(&o.AlphaPlugins, "enable-alpha-plugins", false, "let a kustomization run other functions and plugins")
	own.BoolVar(&o.Functions.EnableExec, "enable-exec", false, "let a kustomization run programs as functions")
	own.BoolVar(&o.Helm.Enabled, "enable-helm", false, "let a kustomization inflate Helm charts")
	own.Var(loadRestrictor{&o.LoadAnywhere}, "load-restrictor", "with LoadRestrictionsNone, a kustomization may read files outside its folder")

	// These work as in kustomize, and would only crowd the help.
	rare := pflag.NewFlagSet("rare", pflag.ContinueOnError)
	rare.BoolVar(&o.Functions.AsCurrentUser, "as-current-user", false, "")
	rare.StringArrayVarP(&o.Functions.Env, "env", "e", nil, "")
	rare.StringArrayVar(&o.Functions.Mounts, "mount", nil, "")
	rare.BoolVar(&o.Functions.Network, "network", false, "")
	rare.StringVar(&o.Functions.NetworkName, "network-name", "bridge", "")
	rare.StringVar(&o.Helm.Command, "helm-command", "helm", "")
	rare.StringArrayVar(&o.Helm.ApiVersions, "helm-api-versions", nil, "")
	rare.StringVar(&o.Helm.KubeVersion, "helm-kube-version", "", "")
	rare.BoolVar(&o.Helm.Debug, "helm-debug", false, "")
	rare.VisitAll(func(f *pflag.Flag) { f.Hidden = true })
	own.AddFlagSet(rare)

	k.own = own
	flags.AddFlagSet(own)
}

func (k *kustomizeFlags) hideBuildFlags() { k.own.VisitAll(func(f *pflag.Flag) { f.Hidden = true }) }

// pathOr returns the folder of -k, or else a command's PATH, which is "." by default.
func (k *kustomizeFlags) pathOr(args []string) (path string, err error) {
	switch {
	case k.folder == "-":
		return "", usageErrorf("-k needs a folder, not standard input")
	case k.folder != "" && len(args) > 0:
		return "", usageErrorf("give PATH or -k, not both")
	case k.folder != "":
		return k.folder, nil
	}
	k.own.VisitAll(func(f *pflag.Flag) {
		if f.Changed && !k.alwaysAllowed {
			err = usageErrorf("--%s is one of kustomize's flags, and needs -k", f.Name)
		}
	})
	return append(args, ".")[0], err
}

// loadRestrictor is a switch that is spelled as kustomize spells it.
type loadRestrictor struct{ none *bool }

func (r loadRestrictor) Type() string { return "string" }

func (r loadRestrictor) String() string {
	if *r.none {
		return types.LoadRestrictionsNone.String()
	}
	return ""
}

func (r loadRestrictor) Set(value string) error {
	*r.none = value == types.LoadRestrictionsNone.String() || value == "none"
	if !*r.none && value != types.LoadRestrictionsRootOnly.String() {
		return errors.New("use LoadRestrictionsRootOnly or LoadRestrictionsNone")
	}
	return nil
}
