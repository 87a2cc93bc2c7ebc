//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mintage.dev/mintage/e2e/page"
	"mintage.dev/mintage/internal/testenv"
)

func TestReleaseArchiveWorksOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	clone := releaseClone(t)
	clone.Run("git", "tag", "v1.2.3")

	// The other targets would each compile everything again.
	const targets = "[linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]"
	config, host := clone.Read(".goreleaser.yaml"), runtime.GOOS+"_"+runtime.GOARCH
	if !strings.Contains(config, targets) {
		t.Fatalf(".goreleaser.yaml does not build %s", targets)
	}
	clone.Write("../goreleaser.yaml", strings.ReplaceAll(config, targets, "["+host+"]"))
	clone.Run("goreleaser", "release", "--config", "../goreleaser.yaml")

	archive := "mintage_1.2.3_" + host + ".tar.gz"
	want := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(clone.Read("dist/"+archive))), archive)
	if got := clone.Read("dist/checksums.txt"); got != want {
		t.Errorf("checksums.txt is %q, want %q", got, want)
	}

	user := testenv.NewWorkspace(t)
	user.Run("tar", "-xzf", clone.Path("dist/"+archive))
	clone.Run("rm", "-rf", clone.Dir)

	checkShippedVersion(t, user.Run("./mintage", "version"), "v1.2.3")
	checkShippedVersion(t, user.Run("./kubectl-mintage", "version"), "v1.2.3")

	for _, name := range []string{"LICENSE", "completions/mintage.zsh", "completions/mintage.fish", "completions/mintage.ps1"} {
		if user.Read(name) == "" {
			t.Errorf("%s is empty", name)
		}
	}
	user.Run("bash", "-c", "source completions/mintage.bash && complete -p mintage")
	offered := user.Run("bash", "-c", "PATH=$PWD:$PWD/completions:$PATH kubectl __complete mintage g")
	if !slices.Contains(strings.Fields(offered), "gc") {
		t.Errorf("kubectl completes `mintage g` with %q", offered)
	}
	doTutorial(t, user.Read("docs/tutorial.md"), user.Dir)
}

func TestReleaseByGoInstallKnowsItsVersionAndWorks(t *testing.T) {
	t.Parallel()
	clone := releaseClone(t)
	program := clone.Home + "/go/bin/mintage"
	install := func(vcs string) (version string) {
		clone.Run("go", "install", "-buildvcs="+vcs, ".")
		return clone.Run(program, "version")
	}

	commit := clone.Run("git", "rev-parse", "HEAD")[:12]
	if got := install("true"); !strings.Contains(got, "-"+commit) {
		t.Errorf("built from the commit %s, the version is %q", commit, got)
	}

	clone.Run("git", "tag", "v1.2.3")
	checkShippedVersion(t, install("true"), "v1.2.3")
	clone.Write("LICENSE", "edited")
	checkShippedVersion(t, install("true"), "v1.2.3+dirty")
	checkShippedVersion(t, install("false"), "devel")

	clone.Run("go", "install", "-buildvcs=false", "./cmd/kubectl-mintage")
	tutorial := clone.Read("docs/tutorial.md")
	clone.Run("rm", "-rf", clone.Dir)
	doTutorial(t, tutorial, filepath.Dir(program))
}

// releaseClone returns a clone of the checkout, made by a URL.
func releaseClone(t *testing.T) *testenv.Workspace {
	t.Helper()
	origin := testenv.NewWorkspace(t)
	origin.CloneCheckout()
	w := testenv.NewWorkspace(t)
	w.UseGo()
	w.Run("git", "clone", "file://"+origin.Dir, ".")
	return w
}

// doTutorial follows the page with only the programs in a folder, kubectl and the system's own.
func doTutorial(t *testing.T, tutorial, programs string) {
	t.Helper()
	blocks, err := page.Blocks(tutorial)
	if err != nil || len(blocks) == 0 {
		t.Fatalf("the tutorial has %d blocks: %v", len(blocks), err)
	}
	w := testenv.NewWorkspace(t)
	w.UseCluster()
	w = w.WithEnv("PATH=" + programs + ":" + filepath.Dir(testenv.Tool(t, "kubectl")) + ":/usr/bin:/bin")
	if err := page.Run(t, w, blocks); err != nil {
		t.Errorf("docs/tutorial.md:%v", err)
	}
}
