package refs

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"mintage.dev/mintage/internal/naming"
)

// Row is a user's addition to the table. Group is empty or "core" for the core
// group, and Target is ConfigMap or Secret.
type Row struct{ Group, Kind, Path, Target string }

// Table knows the references of every kind. It is safe for concurrent use.
type Table struct {
	added map[groupKind][]*rule

	mutex    sync.RWMutex
	compiled map[groupKind]*state
}

// builtinOnly is the table without any user's rows.
var builtinOnly Table

type groupKind struct{ group, kind string }

// NewTable returns the built-in table with a user's rows, which win where both
// have a path. The built-in rows are not read until they are needed.
func NewTable(rows []Row) (*Table, error) {
	t := &Table{added: map[groupKind][]*rule{}}
	for _, row := range rows {
		if err := t.add(row); err != nil {
			return nil, fmt.Errorf("the references row for %s %s: %w", row.Kind, row.Path, err)
		}
	}
	return t, nil
}

func (t *Table) add(row Row) error {
	p, err := parseRowPath(row.Path)
	if err != nil {
		return err
	}
	if !isTarget(row.Target) {
		return fmt.Errorf("the target is %q; write ConfigMap or Secret", row.Target)
	}
	id := groupKind{groupOf(row.Group), row.Kind}
	for _, other := range t.added[id] {
		if slices.Equal(other.path, p) && other.target.otherwise != row.Target {
			return fmt.Errorf("another row gives this field the target %s; remove one of them", other.target.otherwise)
		}
	}
	t.added[id] = append(t.added[id], plainRule(p, row.Target))
	return nil
}

// plainRule reads a field that no built-in row describes. It may hold
// namespace/name, and the fields beside it may give its namespace or its kind.
func plainRule(p path, target string) *rule {
	r := &rule{path: p, target: cell{otherwise: target}, format: qualifiedName, conditions: []condition{kindAsStated}}
	if field := p[len(p)-1].key; field == "name" {
		r.namespace.sibling = "namespace"
	} else if strings.HasSuffix(field, "Name") {
		r.namespace.sibling = field + "space"
	}
	return r
}

// Knows reports whether the table has a row for this very kind.
func (t *Table) Knows(group, kind string) bool {
	id := groupKind{groupOf(group), kind}
	return len(t.added[id]) > 0 || len(builtinLines()[id]) > 0
}

func (t *Table) start(id groupKind) *state {
	t.mutex.RLock()
	root := t.compiled[id]
	t.mutex.RUnlock()
	if root != nil {
		return root
	}

	root = &state{}
	matches := []groupKind{{"*", "*"}, {id.group, "*"}, {"*", id.kind}, id}
	for _, match := range matches {
		root.add(builtinRules(match))
	}
	for _, match := range matches {
		root.add(t.added[match])
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.compiled == nil {
		t.compiled = map[groupKind]*state{}
	}
	t.compiled[id] = root
	return root
}

func groupOf(written string) string {
	if written == "core" {
		return ""
	}
	return written
}

func isTarget(kind string) bool { return kind == naming.ConfigMap || kind == naming.Secret }
