package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/check"
	"mintage.dev/mintage/internal/display"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/report"
)

func (p *plugin) checkCommand() *cobra.Command {
	var files []string
	cmd := &cobra.Command{
		Use:   "check [-f FILE|-]",
		Short: "Find workloads that name a ConfigMap, Secret or key that doesn't exist",
		Long: `Find objects that name a ConfigMap, Secret or key that doesn't exist, and exit
with status 1 if there are any. It checks every reference that a render would
rewrite, so also those of Ingresses and custom resources. A workload is reported
once, and not again for its Pods.

A missing object is only a warning for an old revision, or for a finished Job or
Pod. It is no finding if the reference is optional, if it stops nothing (as in
imagePullSecrets), or if a controller writes the object. What you may not read
is a warning, but it is an error if Pods or a kind of apps or batch can't be
listed.

With -f, check manifests against themselves and the cluster before they are
applied. An object in the input replaces the live one of its name, and a
SealedSecret stands for its Secret. This also fails where a manifest would
change a Secret's type, edit an immutable object or make it mutable. Of an
encrypted Secret only the keys can be compared, so there it warns. Input without
any manifest is an error.`,
		Example: `  kubectl mintage check -A
  mintage render . | kubectl mintage check -f -`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(files) > 0 && p.allNamespaces {
				return cluster.UsageErrorf("with -f, each manifest is checked in its own namespace; leave out --all-namespaces")
			}
			result, err := p.check(cmd.Context(), files)
			if err != nil {
				return err
			}
			return p.printCheck(result)
		},
	}
	p.addCommonFlags(cmd)
	cmd.Flags().StringArrayVarP(&files, "filename", "f", nil, "check the manifests in this `FILE` or folder, or - for standard input")
	return cmd
}

func (p *plugin) check(ctx context.Context, files []string) (*check.Report, error) {
	client, namespace, err := p.connect()
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return check.Live(ctx, client, namespace)
	}
	docs, err := p.readManifests(files)
	if err != nil {
		return nil, err
	}
	return check.Manifests(ctx, client, docs, namespace)
}

func (p *plugin) readManifests(files []string) ([]*yaml.Node, error) {
	var docs []*yaml.Node
	var log report.Log
	for _, file := range files {
		loaded := p.load(file, &log)
		log.Add(loaded.Broken...)
		for _, item := range loaded.Items {
			docs = append(docs, item.YNode())
		}
	}
	for _, problem := range log.Problems() {
		fmt.Fprintln(p.ErrOut, problem)
	}
	switch {
	case log.Failed():
		return nil, errors.New("the manifests can't be read, so nothing was checked")
	case len(docs) == 0:
		// A failed command before the pipe must not pass for sound manifests.
		return nil, errors.New("the input holds no manifests; see whether the command that makes them failed")
	}
	return docs, nil
}

func (p *plugin) load(file string, log *report.Log) *manifest.Package {
	if file == "-" {
		return manifest.LoadStream("standard input", p.In, log)
	}
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return manifest.Load(file, file, log)
	}
	// Read as a stream, so that a pipe such as <(mintage render) will do.
	input, err := os.Open(filepath.Clean(file))
	if err != nil {
		log.Errorf(report.Place{}, "%v; give -f a file, a folder or -", err)
		return &manifest.Package{}
	}
	defer input.Close()
	return manifest.LoadStream(file, input, log)
}

func (p *plugin) printCheck(result *check.Report) error {
	t := newTable("SEVERITY", "OBJECT", "PROBLEM", "FIELD")
	namespaces := map[string]bool{}
	for _, problem := range result.Problems {
		t.add(problem.Object.Namespace, string(problem.Severity), problem.Object.String(), problem.Message, problem.Field)
		namespaces[problem.Object.Namespace] = true
	}
	p.allNamespaces = p.allNamespaces || len(namespaces) > 1
	if err := p.print(result, t, result.Warnings); err != nil {
		return err
	}
	if n := result.Count(report.Error); n > 0 {
		return fmt.Errorf("found %s", display.Count(n, "problem"))
	}
	p.summarize("Checked %s: no errors, %s.", display.Count(result.Checked, "object"), display.Count(result.Count(report.Warning)+len(result.Warnings), "warning"))
	return nil
}
