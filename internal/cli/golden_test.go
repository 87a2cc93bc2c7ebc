package cli

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/cryptotest"
	"time"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"mintage.dev/mintage/internal/system"
)

var update = flag.Bool("update", false, "write the golden files again")

// A scenario is an archive in testdata/golden. Its comment describes it, and
// gives its commands on lines that start with "$". A command may end in "< FILE",
// and $DIR in any file stands for the folder that it runs in. The files under
// pkg/ are recorded after each command that changed them.
//
// Each scenario runs once for each value of MINTAGE_SECRETS, in a fresh folder.
// A command that starts with "real" runs without that variable.
func TestGolden(t *testing.T) {
	scenarios, _ := filepath.Glob("testdata/golden/*.txtar")
	if len(scenarios) == 0 {
		t.Fatal("no scenarios")
	}
	for _, file := range scenarios {
		for _, mode := range []string{"", "disable", "none", "placeholder"} {
			golden := strings.TrimSuffix(file, "txtar") + cmp.Or(mode, "real") + ".golden"
			t.Run(filepath.Base(golden), func(t *testing.T) {
				got := runScenario(t, file, mode)
				if *update {
					must(t, os.WriteFile(golden, got, 0o644))
				}
				want, err := os.ReadFile(golden)
				must(t, err)
				if !bytes.Equal(got, want) {
					t.Errorf("if this change is meant, run the test with -update:\n%s", diff.Diff(golden, want, "now", got))
				}
			})
		}
	}
}

func runScenario(t *testing.T, file, mode string) []byte {
	archive, err := txtar.ParseFile(file)
	must(t, err)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for i, f := range archive.Files {
		archive.Files[i].Data = bytes.ReplaceAll(f.Data, []byte("$DIR"), []byte(dir))
	}
	must(t, txtar.Write(archive, dir))

	var transcript bytes.Buffer
	files := packageFiles(t, dir)
	for i, line := range strings.Split(string(archive.Comment), "\n") {
		command, ok := strings.CutPrefix(line, "$ ")
		if !ok {
			continue
		}
		cryptotest.SetGlobalRandom(t, uint64(i))
		fmt.Fprintln(&transcript, line)
		transcript.WriteString(runCommand(t, dir, command, mode))
		before := files
		if files = packageFiles(t, dir); !bytes.Equal(before, files) {
			transcript.Write(diff.Diff("before", before, "after", files))
		}
	}
	return bytes.ReplaceAll(transcript.Bytes(), []byte(dir), []byte("$DIR"))
}

func runCommand(t *testing.T, dir, command, mode string) string {
	if rest, ok := strings.CutPrefix(command, "real "); ok {
		command, mode = rest, ""
	}
	var stdin []byte
	command, input, redirected := strings.Cut(command, " < ")
	if redirected {
		var err error
		stdin, err = os.ReadFile(filepath.Join(dir, input))
		must(t, err)
	}
	var stdout, stderr bytes.Buffer
	a := &app{stdin: bytes.NewReader(stdin), stdout: &stdout, stderr: &stderr, sys: system.System{
		Environ: []string{"HOME=" + filepath.Join(dir, "home"), "MINTAGE_SECRETS=" + mode},
		Dir:     dir, Rand: rand.Reader, Now: func() time.Time { return time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC) },
	}}
	status := a.run(strings.Fields(command)[1:])
	return fmt.Sprintf("%s[standard error]\n%s[status %d]\n", &stdout, &stderr, status)
}

// packageFiles returns the files under pkg/ as one text, less a store's folder.
func packageFiles(t *testing.T, dir string) []byte {
	var archive txtar.Archive
	root := os.DirFS(dir)
	must(t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasPrefix(path, "pkg/") || strings.Contains(path, "/.") {
			return err
		}
		content, err := fs.ReadFile(root, path)
		archive.Files = append(archive.Files, txtar.File{Name: path, Data: content})
		return err
	}))
	return txtar.Format(&archive)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
