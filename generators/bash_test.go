package generators_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/testenv"
)

// approved approves a config's commands as they are now, and returns it.
func (p *project) approved(config string) string {
	p.t.Helper()
	testenv.Tool(p.t, "bash")
	approvals, err := allow.Open(p.sys, p.root)
	p.check(err)
	files := generators.OpenFiles(p.root, "")
	defer files.Close()
	g := p.decode(config)[0]
	for _, b := range g.Bash {
		command, err := generators.CommandOf(p.sys, g, b, files)
		p.check(err)
		p.check(approvals.Approve(p.root, command.Need()))
	}
	return config
}

// runs checks how many bytes the commands have appended to the file "runs".
func (p *project) runs(want int) {
	p.t.Helper()
	if got, _ := os.ReadFile(filepath.Join(p.root, "runs")); len(got) != want {
		p.t.Fatalf("commands ran %d times, want %d", len(got), want)
	}
}

func pin(command string) string { return fmt.Sprintf("%x\n", sha256.Sum256([]byte(command))) }

func TestCommandOptions(t *testing.T) {
	p := newProject(t)
	p.dir = "sub"
	p.write("sub/script.sh", `cat "$(dirname "${BASH_SOURCE[0]}")/here" here -; echo $V`)
	p.write("sub/here", "x")
	p.setenv("V=v")
	p.render(p.approved(secret("s", `
bash:
  STRIP: printf ' a \r\n\n'; echo noise >&2
  KEEP: {exec: printf 'a\n\n', newline: keep}
  ENSURE: {exec: printf 'a\r\n\n', newline: ensure}
  STDERR: {exec: echo noise; echo a >&2, output: stderr}
  COMBINED: {exec: echo b >&2; echo a, output: combined}
  BASE64: {exec: echo a, encode: base64}
  HEX: {exec: echo a, encode: hex, newline: ensure}
  SCRIPT: {file: script.sh}`))).
		gives("s/STRIP", " a ", "s/KEEP", "a\n\n", "s/ENSURE", "a\n", "s/STDERR", "a", "s/COMBINED", "a\nb", "s/BASE64", "YQo=", "s/HEX", "610a\n", "s/SCRIPT", "xxv")
	if got := p.stored("s/BASE64"); got != "YQo=" {
		t.Errorf("the store has %q", got)
	}
}

func TestAFailedCommandStoresAndShowsNothing(t *testing.T) {
	p := newProject(t)
	before := p.storeFiles()
	p.run(p.approved(secret("s", `
bash:
  GOOD: echo x
  FAILS: echo `+marker+`; echo `+marker+` >&2; exit 3
  SILENT: echo; echo `+marker+` >&2`))).says("bash.FAILS: the command failed (exit status 3)", "bash.SILENT: the command printed nothing")
	if !maps.Equal(before, p.storeFiles()) {
		t.Error("the store changed")
	}
}

func TestALineBreakAloneIsNoValue(t *testing.T) {
	p := newProject(t)
	p.run(p.approved(secret("s", "bash: {A: {exec: echo, encode: base64}, B: {exec: echo, newline: keep}}"))).
		says("bash.A: the command printed nothing", "bash.B: the command printed nothing")
}

func TestACommandRunsOnceARunAtMost(t *testing.T) {
	p := newProject(t)
	once := p.approved(secret("s", "passwd: {P: 8}\nbash: {A: echo >>runs; echo $RANDOM$RANDOM}"))
	first := p.render(once)
	p.render(once).changes(first)
	p.runs(1)

	// Changing update needs no new approval. The new value makes the run
	// resolve again, under the lock.
	always := secret("s", "passwd: {P: 8}\nbash: {A: {exec: echo >>runs; echo $RANDOM$RANDOM, update: true}}")
	second := p.render(always).changes(first, "s/A")
	p.runs(2)
	p.render(once).changes(second)
	p.runs(2)
}

func TestAChangedCommandFailsAgainstItsPin(t *testing.T) {
	p := newProject(t)
	pinFile := filepath.Join(p.store, "Secret.s..A.sha")
	p.plant("s/A", marker)
	p.write(pinFile, pin("exec:echo old"))
	p.render(secret("s", "bash: {A: echo old}")).gives("s/A", marker)

	changed := secret("s", "bash: {A: echo >>runs; echo new}\nsecretRef: {OLD: {secret: s, key: A, previous: true}}")
	p.run(changed).says("error…is not the one that made the stored value…mintage allow")
	p.runs(0)
	for range 2 {
		p.render(p.approved(changed)).gives("s/A", "new", "s/OLD", marker)
	}
	p.runs(1)
	if got, _ := os.ReadFile(pinFile); string(got) != pin("exec:echo >>runs; echo new") {
		t.Errorf("the pin is %q", got)
	}
}

func TestApprovalCoversAScriptsContent(t *testing.T) {
	p := newProject(t)
	p.write("a.sh", "echo first")
	c := p.approved(secret("s", "bash: {A: {file: a.sh}}"))
	first := p.render(c)

	p.write("a.sh", "echo >>runs; echo "+marker)
	p.run(c).says("warning…came from another script").changes(first)
	p.run(secret("s", "bash: {A: {file: a.sh, update: true}}")).says("error…mintage allow")
	p.run(secret("s", "bash: {A: {file: a.sh}}\nrotate: {A: a}")).says("error…mintage allow")
	p.runs(0)
	p.check(os.Remove(filepath.Join(p.root, "a.sh")))
	p.render(c).changes(first)
}

func TestNoFileOfARepositoryApprovesItsCommands(t *testing.T) {
	p := newProject(t)
	const command = "echo >>runs; echo x"
	configs := []string{secret("s", "bash: {A: "+command+"}"), lok8sSecret("s", "bash: {A: {exec: "+command+", update: true}}")}
	p.approved(configs[0])

	// It ships lok8s's list, a matching pin, and the approval of its author.
	p.check(os.CopyFS(p.root, os.DirFS(p.home)))
	p.home, p.store = t.TempDir(), filepath.Join(p.root, "store")
	for _, name := range []string{".bash-allow", "store/.bash-allow", "store/Secret.s..A.sha"} {
		p.write(name, pin("exec:"+command))
	}
	p.check(os.Symlink(p.root, filepath.Join(p.home, "link")))
	for variable, want := range map[string]string{
		"CI=true":                               "mintage allow",
		"XDG_CONFIG_HOME=.config":               "mintage allow",
		"HOME=":                                 "no config folder",
		"HOME=.":                                "no config folder",
		"HOME=" + p.root:                        "may have come with it",
		"HOME=" + filepath.Join(p.home, "link"): "may have come with it",
	} {
		p.setenv(variable)
		for _, c := range configs {
			p.run(c).says("error…" + want)
		}
	}
	p.runs(0)
}

func TestTheImageServesStoredOutput(t *testing.T) {
	p := newProject(t)
	p.setenv("MINTAGE_IN_IMAGE=1")
	p.run(secret("s", "bash: {A: echo x}")).says("error…the image has no shell")
	p.plant("s/A", marker)
	p.render(secret("s", "bash: {A: echo x}")).gives("s/A", marker)
	p.run(secret("s", "bash: {A: {exec: echo x, update: true}}")).says("warning…the image has no shell").gives("s/A", marker)
}

func TestAPreviewRunsNoCommandAndMakesNoSlowKey(t *testing.T) {
	p := newProject(t)
	const fresh = "bash: {fresh: {exec: 'echo -n x >> runs; cat runs', update: true}"
	p.render(p.approved(secret("s", fresh+"}")))
	before, folder := p.storeFiles(), filepath.Join(p.home, "mkcert")

	p.preview = true
	p.setenv("CAROOT=" + folder)
	got := p.render(secret("s", fresh+", new: echo -n x >> runs}\nkey: {k: {bits: 8192, publicKey: pub}}\ncert: {hosts: [a.test]}")).data
	p.runs(1)
	if got["s/fresh"] != "x" || got["s/new"] == "" || got["s/pub"] == "" || len(got["s/k"]) > 1000 {
		t.Errorf("got %q", got)
	}
	if _, err := os.Stat(folder); err == nil || !maps.Equal(before, p.storeFiles()) {
		t.Error("the preview wrote something")
	}
}
