package generators

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

func crowdedFolder(t *testing.T) (dir string, create func(name string)) {
	t.Helper()
	dir = t.TempDir()
	create = func(name string) {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 70 {
		create(fmt.Sprintf("a%d.conf", i))
	}
	return dir, create
}

func TestGlobsInACrowdedFolderMatchWhatTheLibraryDoes(t *testing.T) {
	dir, create := crowdedFolder(t)
	for _, name := range []string{"a1.json", "ba1.conf", "sub/a1.conf", "sub/deep/a1.txt", "a2.d/x.conf"} {
		create(name)
	}
	files := OpenFiles(dir, "")
	defer func() { _ = files.Close() }()
	for _, pattern := range []string{
		"*", "*.conf", "a1.*", "*1.conf", "*a1*", "a?.conf", "a1.{conf,json}", "{a1,a2}.conf", "a[12].conf", `a\1.*`,
		"**", "**/a1.*", "*/a1.conf", "a2.*/*.conf", "s*/**", "{sub/a1,a3}.conf", "a2{.d/x,.}*conf",
	} {
		want, _ := doublestar.Glob(os.DirFS(dir), pattern, doublestar.WithFilesOnly())
		slices.Sort(want)
		if got, err := files.expand(".", pattern); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v, want %v", pattern, got, err, want)
		}
	}
	if got := files.listings["."].candidates("a1.*"); len(got) != 2 {
		t.Errorf("a1.* is tried on %d entries", len(got))
	}
}

func TestAGlobSeesAFileThatCameDuringTheRun(t *testing.T) {
	dir, create := crowdedFolder(t)
	if err := os.Chtimes(dir, time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	files := OpenFiles(dir, "")
	defer func() { _ = files.Close() }()
	before, _ := files.expand(".", "a1.*")
	create("a1.new")
	if after, _ := files.expand(".", "a1.*"); len(before) != 1 || len(after) != 2 {
		t.Errorf("got %v, then %v", before, after)
	}
}
