package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/outdir"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// outputDir is the folder of "render --output-dir".
type outputDir struct {
	path string // absolute, with links followed
}

// newOutputDir refuses what is known before the render.
func newOutputDir(t *target, j *job.Job) (outputDir, error) {
	dir, walked := t.outDir, "" // the folder whose manifests the render reads
	if j.Folder == j.Sys.Abs(t.path) && !t.isKustomization() {
		walked = j.Folder
	}
	out := outputDir{system.WithoutLinks(j.Sys.Abs(dir))}
	if !input.OutputsSecrets(*j) {
		return out, errors.New("--output-dir writes a folder to deploy, and with MINTAGE_SECRETS or a LOK8S_SECRETS variable set it would lack the real Secrets; unset them")
	}
	storeDir, _ := store.Locate(store.Options{Sys: j.Sys, Dir: j.Store, Root: j.RootDir()})
	if system.Contains(system.WithoutLinks(storeDir), out.path) {
		return out, fmt.Errorf("--output-dir %s is in the store; choose a folder of its own", dir)
	}
	// A render passes over folders whose names start with a dot.
	if inner, inside := system.Below(system.WithoutLinks(walked), out.path); walked != "" && inside && (inner == "." || !strings.Contains("/"+filepath.ToSlash(inner), "/.")) {
		return out, fmt.Errorf("--output-dir %s is in the folder that the render reads, so the next render would take the output for input; choose a folder beside it", dir)
	}
	return out, nil
}

// prepare returns what a plan would change in the folder, or why the folder can't take it.
func (out outputDir) prepare(plan *engine.Plan) (*outdir.Update, error) {
	for _, file := range plan.Read {
		if system.Contains(out.path, system.WithoutLinks(file)) {
			return nil, fmt.Errorf("the render reads %s, which is in the folder of --output-dir; choose a folder that holds no input", file)
		}
	}
	return outdir.Prepare(out.path, plan.Items)
}

// commit stores a plan and writes its items. Nothing is stored if the folder is refused.
func (out outputDir) commit(ctx context.Context, plan *engine.Plan) error {
	update, err := out.prepare(plan)
	if err == nil {
		err = plan.Commit(ctx)
	}
	if err != nil {
		return err
	}
	return update.Apply()
}
