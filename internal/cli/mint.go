package cli

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/review"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/vault"
)

func (a *app) mintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mint [PATH | - | -k DIR]",
		Short: "Show the plan, ask, and store the values",
		Long: `Mint shows what "mintage plan" shows, asks, and then stores exactly that, or nothing. It prints
no manifests.

It mints although a config says "frozen: true". So in production, put storeId and "frozen: true"
into the config: no render then mints, and every new value has been seen in a plan. --frozen,
MINTAGE_FROZEN and LOK8S_SECRETS_NO_MINT stop this command too.

On a terminal it asks at a hidden prompt for each "supplied" value that the store lacks.

With --due it also rotates every value that "mintage audit" lists as due, and what is made from
it. A certificate that is merely near its end keeps its key. It lists, and never rotates, what a
person must supply, pinned values, CAs, and the values of an immutable Secret with a plain name.
With a store in Vault it writes rotate tokens into the configs, and leaves the store alone.`,
		Example: `  mintage mint -k overlays/prod
  mintage mint deploy/ --in-place --yes
  mintage mint deploy/ --due --yes -o markdown > plan.md`,
	}
	m := &minter{planner: a.newPlanner(cmd)}
	cmd.Flags().BoolVarP(&m.yes, "yes", "y", false, "don't ask; required when standard input is no terminal")
	due := cmd.Flags().Bool("due", false, "also rotate the values that are due")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !m.yes && !a.stdinIsTerminal() {
			preview := "mintage plan"
			if *due {
				preview = "mintage audit"
			}
			return usageErrorf("there is no terminal to ask on, so nothing was stored; read what %q shows for the same input, and then add --yes", preview)
		}
		if !input.OutputsSecrets(m.job) {
			return fmt.Errorf("%s, so nothing was stored; unset them", withoutSecrets)
		}
		if err := m.prepare(cmd.Context(), args); err != nil {
			return err
		}
		if *due {
			return m.mintDue(cmd.Context())
		}
		return m.mint(cmd.Context())
	}
	return cmd
}

// minter stores a plan that the user has seen.
type minter struct {
	*planner
	yes bool
}

func (m *minter) mint(ctx context.Context) error {
	// While a person reads, no lock is held and no command has run.
	var announced *review.Summary
	if m.app.stdinIsTerminal() && m.path != "-" {
		var err error
		if announced, err = m.preview(ctx); err != nil {
			return err
		}
		if !announced.IsEmpty() {
			err = m.confirm(ctx, "Store this?")
		}
		if err == nil {
			err = m.askForSupplied(announced)
		}
		if err != nil {
			return err
		}
	}
	return store.Retry(ctx, func() error {
		return m.attempt(ctx, announced)
	})
}

// attempt plans and stores. It returns store.ErrConflict if another run came first.
func (m *minter) attempt(ctx context.Context, announced *review.Summary) error {
	var log report.Log
	run, err := m.run(ctx, *m.target, &log)
	if err != nil {
		return err
	}
	defer run.Close()
	// Where there may be another attempt and nobody is asked, only the plan that is stored is shown.
	showLater := m.yes && announced == nil && vault.IsNamed(m.job.Sys)
	if !showLater && !reflect.DeepEqual(run.summary, announced) {
		if announced != nil {
			fmt.Fprintln(m.app.stderr, "That plan no longer holds, since a file, the store or a command's output has changed. Nothing is stored yet. The plan is now:")
		}
		if err := m.show(run.summary); err != nil {
			return err
		}
		if err := m.confirm(ctx, "Store this?"); err != nil {
			return err
		}
	}
	if err = run.Commit(ctx); errors.Is(err, store.ErrConflict) {
		return err
	} else if err == nil && showLater {
		err = m.show(run.summary)
	}
	if err != nil {
		log.Errorf(report.Place{}, "%v", err)
	}
	return m.report(&log, run.withoutDigests)
}

func (m *minter) askForSupplied(summary *review.Summary) error {
	for _, v := range summary.Values {
		if v.Action != store.ActionSupply {
			continue
		}
		id := store.ID{Name: v.Secret, Namespace: v.Namespace, Key: v.Key}
		answer, err := m.app.readValue(id)
		if err != nil || len(answer) == 0 {
			return fmt.Errorf("no value was given for %s, so nothing was stored", id)
		}
		m.job.Answers[id] = answer
	}
	return nil
}

var errDeclined = errors.New("the plan was not confirmed, so nothing was stored")

func (m *minter) confirm(ctx context.Context, question string) error {
	if m.yes || m.app.agrees(ctx, question) {
		return nil
	}
	return errDeclined
}
