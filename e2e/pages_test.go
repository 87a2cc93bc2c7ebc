//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"mintage.dev/mintage/internal/testenv"
)

const pageTimeout = 5 * time.Minute

// TestPages runs the commands that the manual shows. README.md has the rules.
func TestPages(t *testing.T) {
	t.Parallel()
	checkout := os.DirFS(testenv.Root(t))
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*/README.md"} {
		pages, err := fs.Glob(checkout, pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, page := range pages {
			t.Run(strings.ReplaceAll(strings.TrimSuffix(page, "/README.md"), "/", "-"), func(t *testing.T) {
				t.Parallel()
				testPage(t, checkout, page)
			})
		}
	}
}

func testPage(t *testing.T, checkout fs.FS, page string) {
	markdown, err := fs.ReadFile(checkout, page)
	if err != nil {
		t.Fatal(err)
	}
	blocks, err := shellBlocks(string(markdown))
	if err != nil {
		t.Fatalf("%s: %v", page, err)
	}
	if len(blocks) == 0 {
		return
	}

	w := testenv.NewWorkspace(t)
	w.CloneCheckout()
	folder := "."
	if strings.HasPrefix(page, "examples/") {
		folder = path.Dir(page)
	}
	providePage(t, w, folder, blocks)
	if err := runBlocks(t, w.In(folder), blocks); err != nil {
		t.Errorf("%s:%v", page, err)
	}
}

// providePage builds or starts what a page's commands mention, and no more, so
// that a missing tool skips only the pages that use it.
func providePage(t *testing.T, w *testenv.Workspace, folder string, blocks []shellBlock) {
	var commands string
	for _, block := range blocks {
		commands += block.script
	}
	calls := func(pattern string) bool {
		return regexp.MustCompile(`(^|[\s(|;&])(` + pattern + `)[\s);]`).MatchString(commands)
	}

	w.Need("mintage")
	for _, tool := range []string{"kpt", "kustomize", "helm", "sops", "age", "age-keygen", "podman", "openssl", "htpasswd", "mkcert"} {
		if calls(tool) {
			w.Need(tool)
		}
	}
	if calls("go|make") {
		w.UseGo()
	}
	if calls("kubectl.mintage") {
		w.Need("kubectl-mintage")
	}
	if calls("kubectl|kubectl-mintage|kpt live") {
		w.UseCluster()
	}

	if calls("vault") {
		w.UseVault()
	}

	// The image may be named only in a Kptfile or a config of an example.
	text := commands
	for _, example := range regexp.MustCompile(`examples/[\w-]+`).FindAllString(folder+" "+commands, -1) {
		for _, content := range w.Files(example) {
			text += content
		}
	}
	if calls("make image") || calls("kpt|kustomize|podman|docker") && strings.Contains(text, "localhost/mintage:") {
		testenv.Image(t)
	}
}

// runBlocks runs a page's blocks in one shell, as a reader would, and returns
// the first that does not do what the page says.
func runBlocks(t *testing.T, w *testenv.Workspace, blocks []shellBlock) error {
	files := w.In(t.TempDir())
	script := "set -euo pipefail\n"
	for i, block := range blocks {
		files.Write(fmt.Sprint(i, ".sh"), block.script)
		at := fmt.Sprintf("'%s'/%d", files.Dir, i)
		if block.fails {
			// Inside an `if`, -e would be off and only the last command would count.
			script += fmt.Sprintf("set +e; (set -e; . %s.sh) >%[1]s.out 2>&1; (($? != 0)) || exit; set -e\n", at)
		} else {
			script += fmt.Sprintf(". %s.sh >%[1]s.out 2>&1\n", at)
		}
		script += fmt.Sprintf(": >%s.done\n", at)
	}
	ended := runShell(w, script)

	results := files.Files(".")
	for i, block := range blocks {
		output := results[fmt.Sprint(i, ".out")]
		if _, done := results[fmt.Sprint(i, ".done")]; !done {
			if block.fails && !errors.Is(ended, os.ErrDeadlineExceeded) {
				ended = errors.New("it should have failed")
			}
			return fmt.Errorf("%d: %w\n%s--- output:\n%s", block.line, ended, block.script, output)
		}
		if line := firstMissingLine(block.output, output); line != "" {
			return fmt.Errorf("%d: the output lacks the line %q\n%s--- output:\n%s", block.line, line, block.script, output)
		}
	}
	return nil
}

// runShell returns how the shell ended, and ends what it left in the background.
func runShell(w *testenv.Workspace, script string) error {
	shell := w.Command("bash", "-c", script)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := shell.Start(); err != nil {
		return err
	}
	endGroup := func() { _ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	defer endGroup()
	timer := time.AfterFunc(pageTimeout, endGroup)
	_ = shell.Wait() // ProcessState tells as much, of a success too
	if !timer.Stop() {
		return os.ErrDeadlineExceeded
	}
	return errors.New(shell.ProcessState.String())
}

func TestPageRunnerTellsRightFromWrong(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		blocks []shellBlock
		want   string
	}{
		"one shell":          {blocks: []shellBlock{{script: "x=kept; sleep 600 &"}, {script: "echo $x >&2", output: "kept"}}},
		"expected failure":   {blocks: []shellBlock{{script: "echo no; false; true", fails: true, output: "no"}, {script: "true"}}},
		"failure":            {blocks: []shellBlock{{script: "false", fails: true}, {line: 7, script: "false | cat; true"}}, want: "7: exit status 1"},
		"unexpected success": {blocks: []shellBlock{{line: 3, script: "true", fails: true}}, want: "3: it should have failed"},
		"early exit":         {blocks: []shellBlock{{line: 5, script: "exit"}}, want: "5: exit status 0"},
		"earlier output":     {blocks: []shellBlock{{script: "echo a"}, {line: 9, script: "echo b", output: "a"}}, want: "9: the output lacks"},
	} {
		err := runBlocks(t, testenv.NewWorkspace(t), c.blocks)
		if (err == nil) != (c.want == "") || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
