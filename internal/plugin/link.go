// Package plugin makes and removes the links by which kustomize and Helm 4 find Mintage
// as a plugin.
package plugin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// link is where a host looks for the program. For kustomize there is one for each kind.
type link struct{ apiVersion, kind, path string }

// state says what is in a link's place, in words for the user.
type state string

const (
	absent       state = "not installed"
	ours         state = "installed"
	otherMintage state = "another mintage"
	foreign      state = "another program"
)

func (s state) isMintage() bool { return s == ours || s == otherMintage }

func (l link) state(self string) state {
	if _, err := os.Lstat(l.path); err != nil {
		return absent
	}
	switch target, _ := os.Readlink(l.path); {
	case target == self:
		return ours
	case strings.HasPrefix(filepath.Base(target), "mintage"):
		return otherMintage
	}
	return foreign
}

func (l link) aside() string { return l.path + ".before-mintage" }

// installLinks makes every link under a temporary name before it moves anything,
// since Windows lets only some users make links. If a move fails even so, the
// programs that were moved aside are put back.
func installLinks(links []link, self string, symlink func(target, name string) error) (err error) {
	const unfinished = ".new"
	for _, l := range links {
		if err := os.MkdirAll(filepath.Dir(l.path), 0o755); err != nil {
			return err
		}
		_ = os.Remove(l.path + unfinished) // an interrupted run may have left it
		defer os.Remove(l.path + unfinished)
		if err := symlink(self, l.path+unfinished); err != nil {
			return fmt.Errorf("%w; nothing was changed (on Windows, links need Developer Mode or an administrator)", err)
		}
	}
	for _, l := range links {
		if l.state(self) == foreign {
			if err := os.Rename(l.path, l.aside()); err != nil {
				return err
			}
			defer func() {
				if err != nil {
					err = errors.Join(err, os.Rename(l.aside(), l.path))
				}
			}()
		}
		if err := os.Rename(l.path+unfinished, l.path); err != nil {
			return err
		}
	}
	return nil
}
