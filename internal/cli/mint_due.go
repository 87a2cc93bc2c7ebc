package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"mintage.dev/mintage/internal/audit"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/review"
)

// mintDue is "mint --due".
func (m *minter) mintDue(ctx context.Context) error {
	var log report.Log
	found := auditOf(ctx, *m.target, &log)
	if err := m.report(&log, review.WithoutSuffixes); err != nil {
		return err
	}

	m.job.Due, m.own = true, append(m.own, "due") // so that hints repeat the flag
	rotations := found.Rotations()
	for _, r := range rotations {
		m.job.Rotations = append(m.job.Rotations, r.Rotation)
	}
	for _, v := range found.Values {
		if v.Manual != "" {
			m.manual = append(m.manual, review.Manual{Namespace: v.Namespace, Secret: v.Secret, Key: v.Key, Reason: v.Reason.Phrase(), Manual: v.Manual})
		}
	}
	if found.UsesVault() {
		return m.writeTokens(ctx, rotations)
	}
	return m.mint(ctx)
}

// writeTokens rotates by editing the configs, and leaves the store alone.
func (m *minter) writeTokens(ctx context.Context, rotations []audit.Rotation) error {
	if m.inPlace || m.outDir != "" {
		return usageErrorf("with a store in Vault, --due only writes rotate tokens; write the output with a second mint, once they are reviewed")
	}
	edits, err := audit.EditTokens(rotations)
	if err != nil {
		return err
	}
	if _, err := m.preview(ctx); err != nil || len(rotations) == 0 {
		return err
	}
	if err := m.confirm(ctx, "Write these rotate tokens into the configs?"); err != nil {
		return err
	}
	if err := edits.Save(); err != nil {
		return err
	}
	for _, file := range edits.Files {
		if near, err := filepath.Rel(m.job.Sys.Dir, file); err == nil {
			file = near
		}
		fmt.Fprintf(m.app.stderr, "info: %s: wrote rotate tokens\n", file)
	}
	fmt.Fprintln(m.app.stderr, `info: the store is as it was; once the tokens are reviewed, run "mintage mint" without --due to mint the new values`)
	return nil
}
