package gitref_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/gitref"
	"mintage.dev/mintage/internal/system"
)

// workspace runs a script in a new folder, with a home of its own.
func workspace(t *testing.T, script string) system.System {
	t.Helper()
	sys := system.System{Dir: t.TempDir(), Environ: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}}
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = sys.Dir, sys.Environ
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return sys
}

func filesOf(t *testing.T, sys system.System, folder, ref string) (map[string]string, error) {
	t.Helper()
	c, err := gitref.Open(t.Context(), sys, sys.Abs(folder), ref)
	if err != nil {
		return nil, err
	}
	defer func() {
		c.Close()
		if _, err := os.Stat(c.Paths().Dir); err == nil {
			t.Error("the copy outlives Close")
		}
	}()
	if err := c.Add(t.Context(), []string{sys.Abs(folder)}, func(name string) bool { return name == "private" }); err != nil {
		return nil, err
	}
	files := map[string]string{}
	return files, fs.WalkDir(os.DirFS(c.Path(c.WorkTree())), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			content, _ := os.ReadFile(filepath.Join(c.Path(c.WorkTree()), name))
			files[name] = strings.TrimSpace(string(content))
		}
		return err
	})
}

func TestCopy(t *testing.T) {
	sys := workspace(t, `
		git init -q; mkdir -p app/keys app/private other
		printf '.env\nkeys/\nprivate/\n' > .gitignore
		echo old > 'app/a *.yaml'; ln -s 'a *.yaml' app/link; echo other > other/b
		echo '* filter=mark export-ignore' > app/.gitattributes
		git init -q app/sub; echo inner > app/sub/c; git -C app/sub add .; git -C app/sub commit -qm one
		git add . 2>/dev/null; git commit -qm one; git tag base
		echo new > 'app/a *.yaml'; echo new > app/untracked; echo new > app/sub/c
		echo env > app/.env; echo key > app/keys/k; echo value > app/private/v
		for setting in filter.mark.smudge filter.mark.clean core.fsmonitor; do git config $setting "touch $PWD/ran"; done`)
	got, err := filesOf(t, sys, "app", "base")
	want := map[string]string{
		"app/a *.yaml": "old", "app/link": "old", "app/sub/c": "inner", "app/.env": "env", "app/keys/k": "key",
		"app/.gitattributes": "* filter=mark export-ignore",
	}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
	if _, err := os.Stat(sys.Abs("ran")); err == nil {
		t.Error("a program from the repository's config was run")
	}
}

func TestRefusals(t *testing.T) {
	sys := workspace(t, `
		mkdir plain; git init -q full; cd full
		echo old > a; git add .; git commit -qm one; echo new > a; git commit -qam two
		git config uploadpack.allowFilter true; git clone -q --filter=blob:none "file://$PWD" ../partial
		git clone -q --bare . embedded; git -C embedded config core.bare false; git -C embedded config core.worktree .`)
	for _, c := range []struct{ folder, ref, want string }{
		{"plain", "HEAD", "is not in a Git work tree"},
		{"full", "nowhere", `has no commit called "nowhere"`},
		{"full", "--all", `has no commit called "--all"`},
		{"full/embedded", "HEAD", "is not in a Git work tree"},
		{"partial", "HEAD~1", `this clone lacks the content of "a"`},
	} {
		if _, err := filesOf(t, sys, c.folder, c.ref); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s at %s: got %v, want %q", c.folder, c.ref, err, c.want)
		}
	}
}
