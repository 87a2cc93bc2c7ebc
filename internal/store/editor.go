package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Editor is a command's view of a store. Store.View and Store.Change make one.
type Editor struct {
	files   *files
	vol     *volume
	entries *catalog
}

// ID returns the store's id, or "".
func (ed *Editor) ID() string { return ed.vol.header.ID }

// Recipients returns the public keys that the store is encrypted to, sorted.
func (ed *Editor) Recipients() []string { return slices.Clone(ed.vol.header.Recipients) }

// Place returns the store's folder or its name in Vault, as Locate does.
func (ed *Editor) Place() string {
	place, _ := Locate(ed.vol.store.options)
	return place
}

// Init gives the store an id, a random one if id is "". A store that has one
// keeps it.
func (ed *Editor) Init(id string) (err error) {
	if ed.vol.store.vault != nil {
		ed.entries.adoptFound() // Only a value with a record is missed once it is gone.
	}
	switch {
	case ed.ID() != "" && id != "" && id != ed.ID():
		return fmt.Errorf("%s already has the id %q; a store keeps its id, so write that one as the config's storeId, or create another store", ed.vol, ed.ID())
	case ed.ID() != "":
		return nil
	case strings.ContainsFunc(id, isForbidden):
		return fmt.Errorf("%q can't be a store's id; use letters, digits, '-', '_' and '.'", id)
	case id == "":
		id, err = randomWord(ed.vol.store.options.Sys)
		id = "store-" + id // so that YAML never takes it for a number
	}
	ed.vol.header.ID, ed.vol.newHeader = id, true
	ed.files.write(headerFile, encode(ed.vol.header))
	return err
}

// Get returns an entry's newest value. With previous it returns the one before,
// if there is one.
func (ed *Editor) Get(id ID, previous bool) ([]byte, error) {
	e, err := readable(ed.entries.get(id))
	if errors.Is(err, errCollision) {
		return nil, ed.unknown(id)
	} else if err != nil {
		return nil, err
	}
	g := e.Value
	if previous {
		g = e.previous()
	}
	v, err := e.valueOf(id, g)
	if errors.Is(err, ErrMissing) && e.previous() != nil {
		return nil, fmt.Errorf("%s is retired, so it is %w until the next run mints it; --previous gives the old value", id, ErrMissing)
	} else if errors.Is(err, ErrMissing) {
		return nil, ed.unknown(id)
	}
	return v.Bytes, err
}

// Info describes an entry, and never its value.
type Info struct {
	ID
	// Source is "" for a value that Mintage didn't write.
	Source  string    `json:"source,omitempty"`
	Token   string    `json:"token,omitempty"`
	Created time.Time `json:"created,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
	// Retired says that the entry has only earlier values.
	Retired bool `json:"retired,omitempty"`
	Earlier int  `json:"earlier,omitempty"`
}

// List describes the entries that have a value, retired or not. It needs no identity.
func (ed *Editor) List() (list []Info, err error) {
	entries, err := ed.entries.all()
	for _, e := range entries {
		earlier := slices.DeleteFunc(slices.Clone(e.Earlier), func(g *generation) bool { return g.Erased })
		if e.Value == nil && len(earlier) == 0 {
			continue
		}
		last := e.last()
		info := Info{ID: e.ID, Source: last.Source, Token: last.Token, Expires: e.expiryOf(last), Retired: e.Value == nil, Earlier: len(earlier)}
		if last.Source != "" {
			info.Created = last.since()
		}
		list = append(list, info)
	}
	return list, err
}

// unknown explains that there is no such entry or Secret.
func (ed *Editor) unknown(id ID) error {
	hint := ed.Hints().Command("list") + " shows what is"
	entries, _ := ed.entries.all() // only for the hint
	for _, e := range entries {
		switch {
		case e.Name == id.Name && e.Namespace != id.Normal().Namespace:
			hint = "did you mean -n " + e.Namespace + "?"
		case e.Name == id.Name && e.Key != id.Key && strings.EqualFold(e.Key, id.Key):
			return fmt.Errorf("%s is %w; did you mean the key %s?", describe(id), ErrMissing, e.Key)
		case e.Name == id.Namespace && e.Namespace == id.Name && e.Name != id.Name: // the order in which plans print them
			hint = "the name comes first, so did you mean " + secretOf(e.ID) + "?"
		}
	}
	return fmt.Errorf("%s is %w; %s", describe(id), ErrMissing, hint)
}

// describe names an entry, or with no Key a Secret.
func describe(id ID) string { return strings.TrimSuffix(id.String(), "/") }
