package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// record is all that is known of an entry, beside its values.
type record struct {
	ID
	// Guessed says that the ID was read off the file's name.
	Guessed bool `json:"guessed,omitempty"`
	// Private keeps the value out of the secret that other programs read in Vault.
	Private bool          `json:"private,omitempty"`
	Owner   *owner        `json:"package,omitempty"`
	Value   *generation   `json:"value,omitempty"`
	Earlier []*generation `json:"earlier,omitempty"` // oldest first
	// MovedTo is set when a move has taken all of the values.
	MovedTo *ID `json:"movedTo,omitempty"`
	// Lost is set when an import brought its Secret back without it.
	Lost bool `json:"lost,omitempty"`
}

// generation describes one value that an entry has or had.
type generation struct {
	// Serial tells an entry's generations apart.
	Serial string `json:"serial"`
	// Revision changes whenever Mintage changes the value's bytes.
	Revision string `json:"revision,omitempty"`
	// Sum is the digest of the file as Mintage wrote it: in an encrypted store,
	// of the ciphertext.
	Sum     string    `json:"sum,omitempty"`
	Source  string    `json:"source,omitempty"` // "" if the value was found
	Token   string    `json:"token,omitempty"`
	Created time.Time `json:"created,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
	// Since is when an imported value was made, if its Secret tells.
	Since time.Time `json:"since,omitzero"`
	// FormerReaders has a mark for each recipient who could open it until a rekey.
	FormerReaders []string `json:"formerReaders,omitempty"`
	// Exposed says that a Secret with the value was sealed to a recipient who has been removed.
	Exposed bool `json:"exposed,omitempty"`
	// Replaces says that the entry had another value before.
	Replaces bool     `json:"replaces,omitempty"`
	Group    []string `json:"group,omitempty"` // the keys that were minted together
	Inputs   []input  `json:"inputs,omitempty"`
	// EncryptedTo has a mark for each recipient that its file was last written for.
	EncryptedTo []string `json:"encryptedTo,omitempty"`
	// Recipe is a fingerprint, encrypted like a value.
	Recipe []byte `json:"recipe,omitempty"`

	Rollover *rollover `json:"rollover,omitempty"`

	Retired time.Time `json:"retired,omitzero"`
	Reason  reason    `json:"reason,omitempty"`
	// Erased says that the value's file is gone for good.
	Erased bool `json:"erased,omitempty"`
}

// input is a stored value that another was composed from or signed by.
type input struct {
	ID
	Serial   string `json:"serial"`
	Previous bool   `json:"previous,omitempty"`
}

// reason says why a value is not its entry's newest.
type reason string

const (
	byRotate  reason = "rotate"
	bySet     reason = "set"
	byImport  reason = "import"
	byPrune   reason = "prune"
	byRestore reason = "restore"
	byToken   reason = "token"
	byRenewal reason = "renewal" // by its source, or with another of its group
	byInput   reason = "input"   // what it was made from has changed
	byBranch  reason = "branch"  // it was minted for a config that is behind
	byHand    reason = "deleted" // its file was deleted
)

func (r reason) isUndoable() bool {
	return r == byRotate || r == bySet || r == byImport || r == byPrune
}

// isGiven reports whether the user supplied the value.
func (g *generation) isGiven() bool { return g.Source == string(bySet) || g.Source == string(byImport) }

// isRevivable says that the value is right again once its inputs are back.
func (r reason) isRevivable() bool { return r == byInput || r == byBranch }

func parseRecord(content []byte) (record, error) {
	var r record
	if err := decode(content, &r); err != nil {
		return r, err
	}
	serials := map[string]bool{}
	for _, g := range r.generations() {
		if g == nil || g.Serial == "" || len(g.Serial) > 32 || serials[g.Serial] || strings.ContainsFunc(g.Serial, isForbidden) {
			return r, errors.New("a value has no serial of its own")
		}
		serials[g.Serial] = true
	}
	r.ID = r.Normal()
	return r, r.check()
}

// generations returns the earlier ones and then the newest.
func (r *record) generations() []*generation {
	if r.Value == nil {
		return r.Earlier
	}
	return append(slices.Clip(r.Earlier), r.Value)
}

// last returns the newest generation, retired or not, or nil.
func (r *record) last() *generation {
	if all := r.generations(); len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

func (r *record) latestToken() string {
	if last := r.last(); last != nil {
		return last.Token
	}
	return ""
}

func (r *record) hasToken(token string) bool {
	return slices.ContainsFunc(r.generations(), func(g *generation) bool { return g.Token == token })
}

func (r *record) hasSerial(serial string) bool {
	return slices.ContainsFunc(r.generations(), func(g *generation) bool { return g.Serial == serial })
}

func (r *record) freeSerial(stem string) string {
	serial := stem
	for n := 2; r.hasSerial(serial); n++ {
		serial = fmt.Sprintf("%s-%d", stem, n)
	}
	return serial
}

// encode returns a line of JSON for a type that always has one.
func encode(v any) []byte {
	line, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return append(line, '\n')
}

// decode replaces json's own errors, because they quote their input.
func decode(content []byte, v any) error {
	if json.Unmarshal(content, v) != nil {
		return errors.New("it is not the expected JSON")
	}
	return nil
}

func hasConflict(content []byte) bool {
	startsLine := func(marker string) bool {
		return bytes.HasPrefix(content, []byte(marker)) || bytes.Contains(content, []byte("\n"+marker))
	}
	return startsLine("<<<<<<< ") && startsLine("=======") && startsLine(">>>>>>> ")
}
