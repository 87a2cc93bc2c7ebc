package migrate

import (
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// draftDisk is the disk with some files laid over it, by their absolute paths.
// Decrypted files get to kustomize this way, and never to the real disk.
type draftDisk struct {
	filesys.FileSystem
	files map[string][]byte
}

func (d draftDisk) ReadFile(path string) ([]byte, error) {
	if content, ok := d.files[path]; ok {
		return content, nil
	}
	return d.FileSystem.ReadFile(path)
}

func (d draftDisk) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	switch {
	case d.FileSystem.Exists(path):
	case d.files[path] != nil:
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	case d.IsDir(path):
		return filesys.ConfirmedDir(path), "", nil
	}
	return d.FileSystem.CleanedAbs(path)
}

func (d draftDisk) Exists(path string) bool {
	return d.files[path] != nil || d.FileSystem.Exists(path) || d.IsDir(path)
}

func (d draftDisk) IsDir(path string) bool {
	for file := range d.files {
		if filepath.Dir(file) == path {
			return true
		}
	}
	return d.FileSystem.IsDir(path)
}
