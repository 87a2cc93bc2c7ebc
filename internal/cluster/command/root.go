// Package command is the command line of kubectl-mintage: flags in, tables or JSON out.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/controller"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/version"
)

type plugin struct {
	genericiooptions.IOStreams
	sys  system.System
	kube *genericclioptions.ConfigFlags

	allNamespaces bool
	output        format
}

// Main runs a command line, and returns its exit status: 0 done, 1 failed, 2 wrong usage.
func Main(sys system.System, args []string, streams genericiooptions.IOStreams) int {
	if isTerminal(streams.ErrOut) {
		sys.Progress = streams.ErrOut
	}
	p := &plugin{IOStreams: streams, sys: sys, kube: genericclioptions.NewConfigFlags(true)}
	root := p.rootCommand()
	root.SetArgs(args)

	// Whatever fails before a command starts is a fault of the command line.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := root.ExecuteC()
	switch {
	case err == nil:
		return 0
	case !started || errors.As(err, new(cluster.UsageError)):
		fmt.Fprintf(p.ErrOut, "error: %v\nSee '%s --help'.\n", err, cmd.CommandPath())
		return 2
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(p.ErrOut, "error: interrupted")
	default:
		fmt.Fprintln(p.ErrOut, "error:", err)
	}
	return 1
}

func (p *plugin) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:         "kubectl-mintage",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl mintage"},
		Short:       "Show, check and collect the generated ConfigMaps and Secrets of a cluster",
		Long: `Show, check and collect the generated ConfigMaps and Secrets of a cluster.

The commands take kubectl's flags, such as --kubeconfig, --context and -n, and
work on the current namespace by default. They never print a Secret's data.
Summaries, warnings and progress go to standard error. The exit status is 0 when
done, 1 on failure and 2 on wrong usage.`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(p.In)
	root.SetOut(p.Out)
	root.SetErr(p.ErrOut)
	p.kube.AddFlags(root.PersistentFlags())
	root.AddCommand(p.statusCommand(), p.checkCommand(), p.gcCommand(), controller.Command(p.kube, p.IOStreams), &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(*cobra.Command, []string) { fmt.Fprintln(p.Out, "kubectl-mintage", version.String()) },
	})
	p.addCompletions(root)
	return root
}

// addCommonFlags adds what status, check and gc share.
func (p *plugin) addCommonFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&p.allNamespaces, "all-namespaces", "A", false, "work on every namespace, not only the current one")
	cmd.Flags().VarP(&p.output, "output", "o", "print a table or json")
	// It fails only for a flag that doesn't exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"json", "table"}, cobra.ShellCompDirectiveNoFileComp))
}

// namespace returns the one to work on, or "" for all.
func (p *plugin) namespace() (string, error) {
	if p.allNamespaces {
		return "", nil
	}
	namespace, _, err := p.kube.ToRawKubeConfigLoader().Namespace()
	return namespace, err
}

// connect returns a client, and the namespace to work on.
func (p *plugin) connect() (*cluster.Client, string, error) {
	namespace, err := p.namespace()
	if err != nil {
		return nil, "", err
	}
	config, err := p.kube.ToRESTConfig()
	if err != nil {
		return nil, "", err
	}
	client, err := cluster.Connect(config, p.sys.Progress)
	return client, namespace, err
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
