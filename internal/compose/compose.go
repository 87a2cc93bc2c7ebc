// Package compose runs users' Go templates. They get Helm's usual functions, but
// none that is random or reads the clock, the environment or the network. Time,
// memory and output are bounded, and no error shows a value.
package compose

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"text/template/parse"

	"mintage.dev/mintage/internal/sorted"
)

// Template is a template that parses, and calls only functions that exist.
type Template struct {
	trees map[string]*parse.Tree
	// calls has each function that it names, with the constants that it is called with.
	calls     map[string][]string
	constants map[string]bool
	fields    []string
	nesting   int
}

const mainName = "template"

// Parse reads a template.
func Parse(text string) (*Template, error) {
	t := &Template{trees: map[string]*parse.Tree{}, calls: map[string][]string{}, constants: map[string]bool{}}
	tree := parse.New(mainName)
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", t.trees); err != nil {
		return nil, syntaxError(err)
	}
	for _, tree := range t.trees {
		t.prepare(tree.Root, 0)
		tree.Root.Nodes = slices.Concat(actionOf(enterFunction, tree.Root), tree.Root.Nodes, actionOf(leaveFunction, tree.Root))
	}
	if t.nesting > maxNesting {
		return nil, errors.New("the template is nested too deeply; split it with define")
	}
	for _, name := range slices.Sorted(maps.Keys(t.calls)) {
		if !isFunction(name) {
			return nil, fmt.Errorf("the template calls %q, which is not a function here; write .%[1]s for a variable, "+
				"and use nothing that is random or reads the clock, the environment or the network", name)
		}
	}
	return t, nil
}

// Calls reports whether the template names a function, and returns the constants
// that it passes as the function's only argument.
func (t *Template) Calls(function string) (arguments []string, ok bool) {
	arguments, ok = t.calls[function]
	return sorted.Set(arguments), ok
}

// Names returns the words by which the template may ask for one of the variables.
func (t *Template) Names(vars map[string]any) []string {
	if _, ok := t.calls["tpl"]; ok { // its text may ask for any
		return slices.Collect(maps.Keys(vars))
	}
	return slices.AppendSeq(slices.Clone(t.fields), maps.Keys(t.constants))
}

// prepare notes what a node calls, and adds the calls that bound a run.
func (t *Template) prepare(n parse.Node, depth int) {
	t.nesting = max(t.nesting, depth)
	var children []parse.Node
	switch n := n.(type) {
	case *parse.ListNode:
		if n != nil {
			children = n.Nodes
		}
	case *parse.ActionNode:
		if t.prepare(n.Pipe, depth+1); len(n.Pipe.Decl) == 0 {
			n.Pipe.Cmds = append(n.Pipe.Cmds, callOf(printFunction, n.Pos))
		}
	case *parse.IfNode:
		children = []parse.Node{n.Pipe, n.List, n.ElseList}
	case *parse.WithNode:
		children = []parse.Node{n.Pipe, n.List, n.ElseList}
	case *parse.RangeNode:
		children = []parse.Node{n.Pipe, n.List, n.ElseList}
		defer func() { n.List.Nodes = append(actionOf(stepFunction, n.List), n.List.Nodes...) }()
	case *parse.TemplateNode:
		if n.Pipe != nil {
			t.prepare(n.Pipe, depth+1)
		}
	case *parse.PipeNode:
		for _, command := range n.Cmds {
			t.noteCall(command)
			children = append(children, command.Args...)
		}
	case *parse.ChainNode:
		t.prepare(n.Node, depth+1)
		t.fields = append(t.fields, n.Field...)
	case *parse.FieldNode:
		t.fields = append(t.fields, n.Ident...)
	case *parse.VariableNode:
		t.fields = append(t.fields, n.Ident[1:]...)
	case *parse.IdentifierNode:
		t.calls[n.Ident] = slices.Clip(t.calls[n.Ident])
	case *parse.StringNode:
		t.constants[n.Text] = true
	}
	for _, child := range children {
		t.prepare(child, depth+1)
	}
}

func (t *Template) noteCall(command *parse.CommandNode) {
	if function, ok := command.Args[0].(*parse.IdentifierNode); ok && len(command.Args) == 2 {
		if argument, ok := command.Args[1].(*parse.StringNode); ok {
			t.calls[function.Ident] = append(t.calls[function.Ident], argument.Text)
		}
	}
}

// actionOf returns a call of a function, to add to a body.
func actionOf(function string, body *parse.ListNode) []parse.Node {
	pipe := &parse.PipeNode{NodeType: parse.NodePipe, Pos: body.Pos, Cmds: []*parse.CommandNode{callOf(function, body.Pos)}}
	return []parse.Node{&parse.ActionNode{NodeType: parse.NodeAction, Pos: body.Pos, Pipe: pipe}}
}

func callOf(function string, at parse.Pos) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: []parse.Node{parse.NewIdentifier(function).SetPos(at)}}
}

// syntaxError keeps the parser's words only where they quote none of the text,
// which may be a password that has braces.
func syntaxError(err error) error {
	cause := regexp.MustCompile(`: (unclosed (action|comment|left paren)|unterminated [a-z ]+|unexpected (EOF|\{\{\w+\}\})|missing value for \w+)`).FindString(err.Error())
	return fmt.Errorf("%s can't be parsed%s; check its {{ and }}, and write {{ \"{{\" }} for braces of your own", lineOf(err), cause)
}

func lineOf(err error) string {
	if found := regexp.MustCompile(`^template: ` + mainName + `:(\d+):`).FindStringSubmatch(err.Error()); found != nil {
		return "line " + found[1] + " of the template"
	}
	return "the template"
}
