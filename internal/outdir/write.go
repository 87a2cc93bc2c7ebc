package outdir

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/atomicfile"
)

// Update is what has to change in a folder for it to hold a render.
type Update struct {
	dir    string
	write  []file
	remove []string
}

// Prepare compares a folder with a render's items, and changes nothing. It
// refuses to take the place of any file that Mintage did not write.
func Prepare(dir string, items []*yaml.RNode) (*Update, error) {
	files, err := filesOf(items)
	if err != nil {
		return nil, err
	}
	isOurs, err := survey(dir)
	if err != nil {
		return nil, err
	}
	u := &Update{dir: dir}
	// kustomize refuses a folder with two kustomizations.
	for _, name := range []string{"kustomization.yml", "Kustomization"} {
		if _, exists := isOurs[name]; exists {
			return nil, inTheWay(dir, name)
		}
	}
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		// Lstat, as the name may exist in another case.
		if _, err := os.Lstat(path); err == nil && !isOurs[f.name] {
			return nil, inTheWay(dir, f.name)
		}
		delete(isOurs, f.name)
		if old, _ := os.ReadFile(path); !bytes.Equal(old, f.content) {
			u.write = append(u.write, f)
		}
	}
	for name, ours := range isOurs {
		if ours {
			u.remove = append(u.remove, name)
		}
	}
	slices.Sort(u.remove)
	return u, nil
}

// Files returns the content of the files that Apply would write, by their paths.
func (u *Update) Files() map[string][]byte {
	files := map[string][]byte{}
	for _, f := range u.write {
		files[filepath.Join(u.dir, f.name)] = f.content
	}
	return files
}

func inTheWay(dir, name string) error {
	return fmt.Errorf("%s is in the way, and Mintage did not write it; move it away, or choose another --output-dir", filepath.Join(dir, name))
}

// survey returns the names in a folder, and for each whether Mintage wrote it.
func survey(dir string) (map[string]bool, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("--output-dir can't be used as a folder: %w", err)
	}
	isOurs := map[string]bool{}
	for _, entry := range entries {
		isOurs[entry.Name()] = entry.Type().IsRegular() && isMarked(filepath.Join(dir, entry.Name()))
	}
	return isOurs, nil
}

func isMarked(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	want := mark(filepath.Base(path))
	start := make([]byte, len(want))
	_, err = io.ReadFull(f, start)
	return err == nil && string(start) == want
}

// Apply writes the objects, then the kustomization, and then removes what that
// no longer lists. So the folder builds at every moment, and a run that was cut
// short is completed by the next.
func (u *Update) Apply() error {
	if err := os.MkdirAll(u.dir, 0o777); err != nil {
		return fmt.Errorf("--output-dir can't be created: %w", err)
	}
	for _, f := range u.write {
		if err := atomicfile.Write(filepath.Join(u.dir, f.name), f.content, 0o666); err != nil {
			return err
		}
	}
	for _, name := range u.remove {
		if err := os.Remove(filepath.Join(u.dir, name)); err != nil {
			return err
		}
	}
	return nil
}
