package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// isPlugin reports whether kustomize has started this process as an exec plugin.
// It leaves out either variable if its value is over 128 KiB.
func (a *app) isPlugin() bool {
	return a.sys.Getenv("KUSTOMIZE_PLUGIN_CONFIG_STRING") != "" || a.sys.Getenv("KUSTOMIZE_PLUGIN_CONFIG_ROOT") != ""
}

// runForHost is mintage without a command: a KRM function, or an exec plugin.
func (a *app) runForHost(cmd *cobra.Command, args []string, j *job.Job) error {
	switch {
	case len(args) == 0 && a.stdinIsTerminal():
		return cmd.Help()
	case len(args) == 0:
		return a.runFunction(cmd.Context(), j)
	}
	if info, err := os.Stat(a.sys.Abs(args[0])); err != nil {
		return unknownCommand(cmd, args[0])
	} else if info.IsDir() {
		return usageErrorf(`%s is a folder; use "mintage render %s"`, args[0], shell.Word(args[0]))
	}
	if len(args) > 1 && !a.isPlugin() {
		return usageErrorf("a plugin takes one config file, and was given %d arguments", len(args))
	}
	return a.runPlugin(cmd.Context(), args[0], j)
}

func (a *app) runFunction(ctx context.Context, j *job.Job) error {
	var log report.Log
	list := manifest.ReadList(a.stdin, &log)
	if list == nil {
		return a.finish(&log)
	}
	if list.Bare {
		if !spec.IsConfig(list.FunctionConfig.YNode()) {
			log.Errorf(report.Place{File: stdinName}, `this is neither a ResourceList nor a config; use "mintage render -" for plain manifests; under Helm 3, add --post-renderer-args post-render`)
			return a.finish(&log)
		}
		j.Host, j.FunctionConfig = host.KustomizeGenerator, list.FunctionConfig
		return a.runAndPrint(ctx, j, &log)
	}

	j.Items, j.FunctionConfig = list.Items, list.FunctionConfig
	if j.Host = host.Detect(j.Items, j.FunctionConfig); j.Host.Traits().RewritesYAML {
		noteKustomization(j)
	}
	list.Items = engine.Run(ctx, *j, &log, kustomization.CheckEarlierRuns)
	// The config may hold secret literals, and no host reads it back.
	list.FunctionConfig = nil
	list.Results = append(list.Results, log.Results()...)
	if err := manifest.WriteList(a.stdout, list); err != nil {
		log.Errorf(report.Place{}, "%v", err)
	}
	return a.finish(&log)
}

// runPlugin follows kustomize's legacy protocol: the config is in a file, and a
// transformer's resources are on standard input.
func (a *app) runPlugin(ctx context.Context, configFile string, j *job.Job) error {
	var log report.Log
	content, err := os.Open(a.sys.Abs(configFile))
	if err != nil {
		return err
	}
	defer content.Close()
	j.Host, j.Configs = host.KustomizeGenerator, configsIn(manifest.LoadStream(configFile, content, &log), configFile, &log)

	noteKustomization(j)

	if a.isPlugin() {
		j.Host = host.KustomizePlugin
		j.Disown(job.Launch{j.Store}) // kustomize takes a plugin's flags from its config
	}
	if a.isPlugin() && !a.stdinIsTerminal() {
		if len(manifest.LoadStream(stdinName, a.stdin, &log).Items) > 0 {
			log.Errorf(report.Place{}, `as a legacy plugin Mintage is a generator only; list it under "generators:", `+
				"or run it as a function with the annotation config.kubernetes.io/function")
		}
	}
	return a.runAndPrint(ctx, j, &log)
}

// noteKustomization tells a job which kustomization has started it, for its hints.
func noteKustomization(j *job.Job) {
	if kustomization.Is(j.Sys.Dir) {
		j.Sys.Kustomization = j.Sys.Dir
	}
}

// configsIn returns the resources of a file that was named for its configs.
func configsIn(pkg *manifest.Package, file string, log *report.Log) []*yaml.RNode {
	log.Add(pkg.Broken...)
	for _, item := range pkg.Items {
		if spec.IsConfig(item.YNode()) || store.IsResource(item.YNode()) {
			return pkg.Items
		}
	}
	if !log.Failed() {
		log.Errorf(report.Place{File: file}, "there is no config here; one starts with apiVersion: %s", spec.APIVersion)
	}
	return nil
}

func (a *app) runAndPrint(ctx context.Context, j *job.Job, log *report.Log) error {
	if log.Failed() {
		return a.finish(log)
	}
	if items := engine.Run(ctx, *j, log, kustomization.CheckEarlierRuns); !log.Failed() {
		if err := manifest.Print(a.stdout, items); err != nil {
			log.Errorf(report.Place{}, "%v", err)
		}
	}
	return a.finish(log)
}
