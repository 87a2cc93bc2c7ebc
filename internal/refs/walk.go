package refs

import (
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

const placeholderStart = "$(mintage:"

// A walker visits every field of one resource once.
type walker struct {
	table *Table
	id    groupKind
	found Found

	// path leads to the present node, and parents holds the node above each step.
	path          path
	parents       []*yaml.Node
	templateDepth int
	sawAnchor     bool
	// list is the resourceNames that the walk was last in.
	list *nameList
}

// A cursor is what the walk knows of a node from the way that led to it.
type cursor struct {
	// row follows the kind's rows, and shape those of a pod spec known by shape.
	row, shape *state
	reach      *reach
	// hint is the kind that the path mentions.
	hint string
	// These say what to look for besides rows.
	shapes, suspects, placeholders bool
	// inert marks records and schemas, where nothing is guessed.
	inert bool
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

// Find returns the references in a resource. Its aliases must not form a cycle.
func (t *Table) Find(doc *yaml.Node) Found {
	doc = node.Resolve(doc)
	id := kindOf(doc)
	if doc == nil || isToolConfig(id.group) {
		return Found{}
	}
	return t.find(doc, id, cursor{row: t.start(id), shapes: isCustom(id.group), suspects: isCustom(id.group), placeholders: true})
}

func (t *Table) find(doc *yaml.Node, id groupKind, start cursor) Found {
	w := walkers.Get().(*walker)
	w.table, w.id, w.found.doc = t, id, doc
	w.walk(doc, start)
	if w.sawAnchor {
		markAgreeingAliases(doc, w.found.Refs)
		markAgreeingAliases(doc, w.found.Placeholders)
	}
	w.addImplied()

	found := w.found
	clear(w.parents[:cap(w.parents)])
	*w = walker{path: w.path, parents: w.parents}
	walkers.Put(w)
	return found
}

func (w *walker) walk(n *yaml.Node, c cursor) {
	w.sawAnchor = w.sawAnchor || n.Anchor != ""
	if c.row != nil {
		if c.row.freeForm {
			c.suspects, c.reach = true, nil
		}
		if c.row.endings != nil {
			c.reach = &reach{c.row.endings, len(w.path), c.reach}
		}
		if c.row.rule.isLookalike() {
			c.hint = ""
		}
	}
	switch n.Kind {
	case yaml.MappingNode:
		w.mapping(n, c)
	case yaml.SequenceNode:
		for i, item := range n.Content {
			w.enter(n, step{index: i}, node.Resolve(item), c)
		}
	case yaml.ScalarNode:
		if len(w.path) > 0 && !node.IsNull(n) {
			w.scalar(n.Value, c)
		}
	}
}

func (w *walker) mapping(n *yaml.Node, c cursor) {
	outerDepth := w.templateDepth
	switch isListed := c.row != nil && c.row.podSpec != nil; {
	case isListed && c.row.podSpec.history != nil && c.row.podSpec.history(w):
		c.placeholders = false
	case isListed:
		w.noteTemplate()
	case c.shapes && !c.inert && hasPodSpecShape(n):
		c.shape = w.table.start(shapedPodSpec)
		w.noteTemplate()
	}
	for next, value := range fieldsOf(n) {
		if below, ok := w.field(next.key, c); ok {
			w.enter(n, next, value, below)
		}
	}
	w.templateDepth = outerDepth
}

// noteTemplate notes the template around the present pod spec, if it has one.
func (w *walker) noteTemplate() {
	if depth := len(w.path) - 1; depth > 0 && w.path[depth].key == "spec" {
		w.templateDepth = depth
		w.found.Templates = append(w.found.Templates, Template{slices.Clone(w.path[:depth])})
	}
}

// field returns the cursor for a field of the present mapping, unless the field
// is to be left out.
func (w *walker) field(key string, c cursor) (cursor, bool) {
	switch depth := len(w.path); {
	case depth == 0 && isContent(w.id, key):
		// Only a user's row reaches into data, and not where the name is its hash.
		return cursor{row: c.row, inert: true}, c.row.fields[key] != nil && !isHashed(w.found.doc)
	case depth == 0 && (key == "status" || key == "spec" && w.id.kind == "CustomResourceDefinition"):
		c.inert = true
	case depth == 1 && w.path[0].key == "metadata" && (key == "managedFields" || key == "ownerReferences"):
		return c, false
	case depth > 0 && w.path[depth-1].key == "annotations" && isBookkeeping(key):
		return c, false
	}
	switch {
	case key == "annotations":
		c.suspects, c.reach = true, nil
	case !c.suspects:
	case len(w.path) > 0 && holdsAnnotations(w.path[len(w.path)-1].key):
		c.hint = annotationHint(key)
	case holdsLabels(key):
		c.suspects, c.reach = false, nil
	case holdsKeys(key):
		c.hint = ""
	default:
		c.hint = hintAfter(c.hint, key)
	}
	return c, true
}

func (w *walker) enter(parent *yaml.Node, next step, child *yaml.Node, c cursor) {
	c.row, c.shape = c.row.follow(next), c.shape.follow(next)
	w.path, w.parents = append(w.path, next), append(w.parents, parent)
	w.walk(child, c)
	w.path, w.parents = w.path[:len(w.path)-1], w.parents[:len(w.parents)-1]
}

func (w *walker) scalar(value string, c cursor) {
	if c.placeholders && strings.Contains(value, placeholderStart) {
		w.found.Placeholders = append(w.found.Placeholders,
			Ref{path: slices.Clone(w.path), value: value, templateDepth: w.templateDepth})
	}
	r, isLoose := c.ruleFor(w.path)
	if r.isLookalike() {
		w.found.Lookalikes = append(w.found.Lookalikes, w.path.String())
		return
	}
	before := len(w.found.Refs)
	if r != nil {
		w.found.Refs = r.read(w, value, w.found.Refs)
	}
	if (r == nil || isLoose && len(w.found.Refs) == before) && c.suspects && !c.inert {
		w.suspect(value, c.hint)
	}
}

// ruleFor returns the rule for the scalar at p, if any. A loose rule comes from
// a ** row, and so may also meet fields that it wasn't written for.
func (c cursor) ruleFor(p path) (r *rule, isLoose bool) {
	if c.row != nil && c.row.rule != nil {
		return c.row.rule, false
	}
	if r := c.reach.ruleFor(p); r != nil {
		return r, true
	}
	if c.shape != nil {
		return c.shape.rule, false
	}
	return nil, false
}

// up returns the node that many steps above the present one.
func (w *walker) up(steps int) *yaml.Node {
	if steps > len(w.parents) {
		return nil
	}
	return w.parents[len(w.parents)-steps]
}

func (w *walker) annotation(key string) string {
	return node.Text(w.found.doc, "metadata", "annotations", key)
}

func isHashed(doc *yaml.Node) bool {
	return node.Text(doc, "metadata", "labels", naming.LabelGenerated) == "true" ||
		node.Text(doc, "metadata", "annotations", naming.AnnotationNeedsHash) == "true"
}
