package sealing

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mintage.dev/mintage/internal/cli"
	"mintage.dev/mintage/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"mintage":        func() { os.Exit(cli.Main()) },
		"age-plugin-toy": func() { os.Exit(toyMain()) },
	})
}

// A script names the programs that it needs on its line "# needs: …".
func TestScripts(t *testing.T) {
	scripts, _ := filepath.Glob("testdata/*.txtar")
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), ".txtar"), func(t *testing.T) {
			t.Parallel()
			content, err := os.ReadFile(script)
			if err != nil {
				t.Fatal(err)
			}
			var programs []string
			for name := range strings.FieldsSeq(regexp.MustCompile(`(?m)^# needs:(.*)`).FindStringSubmatch(string(content))[1]) {
				programs = append(programs, testenv.Tool(t, name))
			}
			testscript.Run(t, testscript.Params{
				Files:              []string{script},
				RequireUniqueNames: true,
				Setup:              func(env *testscript.Env) error { return setUp(env, programs) },
				Cmds:               map[string]func(*testscript.TestScript, bool, []string){"capture": capture, "replace": replace},
			})
		})
	}
}

// setUp gives a script an empty home, and its programs in $WORK/.bin.
func setUp(env *testscript.Env, programs []string) error {
	home, bin := filepath.Join(env.WorkDir, ".home"), filepath.Join(env.WorkDir, ".bin")
	samples, err := filepath.Abs("testdata/samples")
	if err != nil {
		return err
	}
	env.Setenv("SAMPLES", samples)
	env.Setenv("HOME", home)
	env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
	for _, dir := range []string{home, bin} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			return err
		}
	}
	for _, program := range programs {
		if err := os.Symlink(program, filepath.Join(bin, filepath.Base(program))); err != nil {
			return err
		}
	}
	return nil
}

// capture is "capture VARIABLE REGEXP FILE". It keeps the first group of the first match.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile(args[2]))
	if match == nil {
		ts.Fatalf("%s has no match for %s", args[2], args[1])
	}
	ts.Setenv(args[0], match[1])
}

// replace is "replace FILE OLD NEW".
func replace(ts *testscript.TestScript, _ bool, args []string) {
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, args[1]) {
		ts.Fatalf("%s doesn't hold %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(content, args[1], args[2])), 0o600))
}
