package e2e

import (
	"archive/tar"
	"bytes"
	"crypto/rand"
	"debug/elf"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

func TestImageHoldsTheProgramAndNothingElse(t *testing.T) {
	t.Parallel()
	w, image := testenv.NewWorkspace(t), testenv.Image(t)

	got := inspectImage(t, w, image)
	if got.Size > 25e6 {
		t.Errorf("the image has %d bytes, want at most 25 MB", got.Size)
	}
	config := got.Config
	if config.User != "65534:65534" || config.WorkingDir != "/src" || len(config.Volumes) != 0 ||
		!slices.Contains(config.Env, "MINTAGE_IN_IMAGE=1") || !slices.Equal(config.Entrypoint, []string{"/mintage"}) {
		t.Errorf("config: %+v", config)
	}
	for _, label := range []string{"title", "description", "licenses", "version"} {
		if config.Labels["org.opencontainers.image."+label] == "" {
			t.Errorf("no OCI label %s in %v", label, config.Labels)
		}
	}

	files := imageFiles(t, w, image)
	delete(files, "src") // some engines make the working folder when they build, others when they run
	if names := slices.Sorted(maps.Keys(files)); !slices.Equal(names, []string{"etc", "etc/passwd", "mintage"}) {
		t.Errorf("the image holds %v", names)
	}
	if !bytes.HasPrefix(files["etc/passwd"], []byte("nobody:x:65534:")) {
		t.Errorf("/etc/passwd: %s", files["etc/passwd"])
	}
	program, err := elf.NewFile(bytes.NewReader(files["mintage"]))
	if err != nil {
		t.Fatal(err)
	}
	if program.Section(".interp") != nil {
		t.Error("the program is not static")
	}
}

func TestImageMintsOnlyIntoAMountedStore(t *testing.T) {
	t.Parallel()
	w, image := testenv.NewWorkspace(t), testenv.Image(t)
	w.Write("package/app.yaml", shippedPackage)
	w.Run("chmod", "-R", "a+rX", "package")
	run := []string{"run", "--rm", "--network=none", "--volume", w.Path("package") + ":/src:ro"}

	got := w.Try("podman", slices.Concat(run, []string{image, "render", "."})...)
	if got.Code != 1 || got.Stdout != "" || !strings.Contains(got.Stderr, "/store") || !strings.Contains(strings.ToLower(got.Stderr), "mount") {
		t.Errorf("without a store: %+v", got)
	}

	w.Run("mkdir", "-m", "700", "store")
	// To rootless podman too, root in the container is whoever owns the folder.
	run = append(run, "--user=0", "--volume", w.Path("store")+":/store", image, "render", ".")
	fromImage := w.Run("podman", run...)
	checkShippedOutput(t, fromImage)
	if fromBinary := w.Run("mintage", "render", "package", "--store", "store", "--frozen"); fromBinary != fromImage {
		t.Errorf("the image printed\n%s\nand the binary\n%s", fromImage, fromBinary)
	}
}

func TestImageBuildsReproducibly(t *testing.T) {
	t.Parallel()
	var ids []string
	for _, permissions := range []string{"go+rX", "go-rwx"} {
		w := imageWorkspace(t)
		w.Run("chmod", "-R", permissions, ".")
		image := scratchImageName(t, w)
		_, tag, _ := strings.Cut(image, ":")
		// A layer from the cache would be the same whatever the build does.
		w.WithEnv("BUILDAH_LAYERS=false").Run("make", "image", "ENGINE=podman", "VERSION=v1.2.3-reproduced", "TAG="+tag)
		ids = append(ids, inspectImage(t, w, image).ID)
	}
	if ids[0] != ids[1] {
		t.Errorf("the same sources gave the images %v", ids)
	}
}

func TestImageBuildsFromSource(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("the builder image borrows this machine's Go, which must be for Linux")
	}
	w := imageWorkspace(t)

	// This stands in for the golang image, so that no registry is needed.
	builder := scratchImageName(t, w)
	w.Write("builder/Dockerfile", "FROM scratch\nENV PATH=/GOROOT/bin GOCACHE=/GOCACHE GOMODCACHE=/GOMODCACHE GOPROXY=off\nCOPY . /tmp/\n")
	w.Run("podman", "build", "--layers=false", "--tag", builder, "builder")
	build := []string{"build", "--layers=false", "--network=none", "--build-arg", "BUILDER=" + builder, "--build-arg", "VERSION=v1.2.3"}
	w.Run("go", "list", "-deps", ".", "./cmd/...") // downloads what the build may not
	for name, access := range map[string]string{"GOROOT": "ro", "GOMODCACHE": "ro", "GOCACHE": "rw"} {
		build = append(build, "--volume", strings.TrimSpace(w.Run("go", "env", name))+":/"+name+":"+access)
	}

	for program, target := range map[string][]string{"/mintage": nil, "/kubectl-mintage": {"--target", "controller"}} {
		image := scratchImageName(t, w)
		w.Run("podman", slices.Concat(build, target, []string{"--tag", image, "."})...)
		config := inspectImage(t, w, image).Config
		if !slices.Equal(config.Entrypoint, []string{program}) || config.User != "65534:65534" ||
			config.Labels["org.opencontainers.image.version"] != "v1.2.3" {
			t.Errorf("the image of %s: %+v", program, config)
		}
		checkShippedVersion(t, w.Run("podman", "run", "--rm", "--network=none", image, "version"), "v1.2.3")
	}
	checkImageWithSops(t, w, build)
}

// checkImageWithSops builds the target sops, with the pinned program in place of
// sops's own image, and opens a file in it.
func checkImageWithSops(t *testing.T, w *testenv.Workspace, build []string) {
	t.Helper()
	release, image := scratchImageName(t, w), scratchImageName(t, w)
	w.Write("release/Dockerfile", "FROM scratch\nCOPY sops /usr/local/bin/\nCOPY Dockerfile /etc/ssl/certs/ca-certificates.crt\n")
	w.Run("cp", testenv.Tool(t, "sops"), "release/sops")
	w.Run("podman", "build", "--layers=false", "--tag", release, "release")
	w.Run("podman", slices.Concat(build, []string{"--build-arg", "SOPS=" + release, "--target", "sops", "--tag", image, "."})...)

	identity := w.Run("age-keygen")
	w.Write("package/db.env", "A=opened\n")
	w.Write("package/mintage.yaml", "{apiVersion: mintage.dev/v1, kind: SecretGenerator, metadata: {name: db}, decrypt: true, envs: [db.env]}")
	w.Run("sops", "-e", "-i", "--age", strings.TrimSpace(w.WithStdin(identity).Run("age-keygen", "-y")), "package/db.env")
	w.Run("chmod", "-R", "a+rX", "package")
	run := []string{"run", "--rm", "--network=none", "--env", "SOPS_AGE_KEY", "--volume", w.Path("package") + ":/src:ro"}
	// The released sops is static. The pinned one may need this machine's loader.
	libraries, _ := filepath.Glob("/lib*")
	for _, dir := range libraries {
		run = append(run, "--volume", dir+":"+dir+":ro")
	}
	got := w.WithEnv("SOPS_AGE_KEY="+identity).Run("podman", append(run, image, "render", ".")...)
	if !strings.Contains(got, "A: b3BlbmVk") {
		t.Errorf("the image printed\n%s", got)
	}
}

// imageWorkspace returns a copy of the checkout in which images can be built.
func imageWorkspace(t *testing.T) *testenv.Workspace {
	t.Helper()
	w := testenv.NewWorkspace(t)
	w.Need("podman", "runc")
	w.UseGo()
	w.Copy(".")
	return w
}

// scratchImageName returns an unused name, and removes its image after the test.
func scratchImageName(t *testing.T, w *testenv.Workspace) string {
	t.Helper()
	name := "localhost/mintage:test-" + strings.ToLower(rand.Text())
	w.Cleanup("podman", "rmi", "--ignore", name)
	return name
}

type imageDetails struct {
	ID     string
	Size   int64
	Config struct {
		User, WorkingDir string
		Env, Entrypoint  []string
		Labels           map[string]string
		Volumes          map[string]struct{}
	}
}

func inspectImage(t *testing.T, w *testenv.Workspace, image string) imageDetails {
	t.Helper()
	var details []imageDetails
	if err := json.Unmarshal([]byte(w.Run("podman", "image", "inspect", image)), &details); err != nil {
		t.Fatal(err)
	}
	return details[0]
}

// imageFiles returns the content of everything in an image, folders included.
func imageFiles(t *testing.T, w *testenv.Workspace, image string) map[string][]byte {
	t.Helper()
	container := strings.TrimSpace(w.Run("podman", "create", "--network=none", image))
	w.Cleanup("podman", "rm", container)
	archive := tar.NewReader(strings.NewReader(w.Run("podman", "export", container)))
	files := map[string][]byte{}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		if err == nil {
			files[path.Clean(header.Name)], err = io.ReadAll(archive)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
