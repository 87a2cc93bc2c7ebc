package syntax

import (
	"fmt"
	"math"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

// MaxResources is how many resources one run takes.
const MaxResources = 100_000

const maxDepth = 200

// Error is a fault in the input. It never quotes the input, which may be secret.
type Error struct {
	Line    int // 0 if unknown
	Message string
}

func (e *Error) Error() string { return e.Message }

// TooManyResources returns the refusal of more than MaxResources.
func TooManyResources() error {
	return &Error{Message: "the input is over the limit of 100,000 resources; render it in parts"}
}

func tooDeep(line int) error {
	return &Error{line, "nesting is over the depth limit of 200; flatten the structure"}
}

// check refuses what a parser lets through but no later stage could handle:
// duplicate keys, endless aliases and deep nesting. It returns the size of all
// that the aliases stand for, without expanding them.
func check(n *yaml.Node, depth int) (expansion int, err error) {
	var c checker
	_, err = c.measure(n, depth)
	return c.expansion, err
}

type checker struct {
	anchors   map[*yaml.Node]extent // only those whose end was reached
	expansion int
}

// extent is how large a node is with its aliases expanded.
type extent struct{ bytes, levels int }

func (c *checker) measure(n *yaml.Node, depth int) (extent, error) {
	size := extent{bytes: len(n.Value) + 1}
	switch n.Kind {
	case yaml.AliasNode:
		var complete bool
		if size, complete = c.anchors[n.Alias]; !complete {
			return size, &Error{n.Line, "an alias is inside its own anchor, so alias expansion would never end; write the value out"}
		}
		c.expansion = cappedSum(c.expansion, size.bytes)
	case yaml.MappingNode, yaml.SequenceNode:
		size.levels = 1
	}
	if depth+size.levels > maxDepth {
		return size, tooDeep(n.Line)
	}
	for _, child := range n.Content {
		inner, err := c.measure(child, depth+1)
		if err != nil {
			return size, err
		}
		size = extent{cappedSum(size.bytes, inner.bytes), max(size.levels, inner.levels+1)}
	}
	if n.Anchor != "" {
		if c.anchors == nil {
			c.anchors = map[*yaml.Node]extent{}
		}
		c.anchors[n] = size
	}
	if n.Kind == yaml.MappingNode {
		return size, checkKeys(n.Content)
	}
	return size, nil
}

func cappedSum(a, b int) int { return min(a+b, math.MaxInt/4) }

func checkKeys(entries []*yaml.Node) error {
	lines := map[string]int{} // stays on the stack while it is small
	for i := 0; i < len(entries); i += 2 {
		key := node.Resolve(entries[i])
		if key.Kind != yaml.ScalarNode {
			continue
		}
		if key.Tag == yaml.MergeTag && !isMergeable(node.Resolve(entries[i+1])) {
			return &Error{entries[i].Line, `"<<" merges only mappings; give it one, or quote the key`}
		}
		if first, seen := lines[key.Value]; seen {
			return &Error{entries[i].Line, fmt.Sprintf(
				`duplicate key, first set on line %d; remove one, or put "---" between two resources`, first)}
		}
		lines[key.Value] = entries[i].Line
	}
	return nil
}

func isMergeable(n *yaml.Node) bool {
	isOther := func(item *yaml.Node) bool { return node.Resolve(item).Kind != yaml.MappingNode }
	return !isOther(n) || n.Kind == yaml.SequenceNode && !slices.ContainsFunc(n.Content, isOther)
}
