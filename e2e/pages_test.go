//go:build unix

package e2e

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mintage.dev/mintage/e2e/page"
	"mintage.dev/mintage/internal/testenv"
)

// pagesInAClone work with the project's own files, as the examples do. Any other page starts in an empty folder.
var pagesInAClone = []string{"README.md", "docs/controller.md", "docs/install.md", "docs/kpt.md", "docs/kustomize.md", "docs/render.md"}

// TestPages runs the commands that the manual shows. README.md has the rules.
func TestPages(t *testing.T) {
	t.Parallel()
	checkout := os.DirFS(testenv.Root(t))
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*/README.md"} {
		pages, err := fs.Glob(checkout, pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pages {
			t.Run(strings.ReplaceAll(strings.TrimSuffix(name, "/README.md"), "/", "-"), func(t *testing.T) {
				t.Parallel()
				testPage(t, checkout, name)
			})
		}
	}
}

func testPage(t *testing.T, checkout fs.FS, name string) {
	blocks := blocksOf(t, checkout, name)
	if len(blocks) == 0 {
		return
	}
	w, folder := testenv.NewWorkspace(t), "."
	if strings.HasPrefix(name, "examples/") {
		folder = path.Dir(name)
	}
	if folder != "." || slices.Contains(pagesInAClone, name) {
		w.CloneCheckout()
	}
	providePage(t, w, folder, blocks)
	if err := page.Run(t, w.In(folder), blocks); err != nil {
		t.Errorf("%s:%v", name, err)
	}
}

// The guide's last section says how to follow it with Helm 3.
func TestHelmsGuideWorksWithHelm3(t *testing.T) {
	t.Parallel()
	forHelm3 := strings.NewReplacer("mintage plugin install --helm\n", "", "helm ", "helm3 ",
		"--post-renderer mintage", "--post-renderer mintage --post-renderer-args post-render")
	blocks := blocksOf(t, os.DirFS(testenv.Root(t)), "docs/helm.md")
	for i := range blocks {
		blocks[i].Script = forHelm3.Replace(blocks[i].Script)
	}
	w := testenv.NewWorkspace(t)
	providePage(t, w, ".", blocks)
	if err := page.Run(t, w, blocks); err != nil {
		t.Errorf("docs/helm.md:%v", err)
	}
}

// blocksOf leaves out the blocks that e2e/deploy runs.
func blocksOf(t *testing.T, files fs.FS, name string) []page.Block {
	t.Helper()
	markdown, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	blocks, err := page.Blocks(string(markdown))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return slices.DeleteFunc(blocks, func(b page.Block) bool { return b.NeedsDeployer })
}

// providePage builds or starts what a page's commands mention, and no more, so
// that a missing tool skips only the pages that use it.
func providePage(t *testing.T, w *testenv.Workspace, folder string, blocks []page.Block) {
	var commands string
	for _, block := range blocks {
		commands += block.Script
	}
	calls := func(pattern string) bool {
		return regexp.MustCompile(`(^|[\s(|;&])(` + pattern + `)[\s);]`).MatchString(commands)
	}

	w.Need("mintage")
	for _, tool := range []string{"kpt", "kustomize", "helm", "helm3", "kubeseal", "sops", "age", "age-keygen", "podman", "openssl", "htpasswd", "mkcert"} {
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
