package spec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/compose"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	textfile "mintage.dev/mintage/internal/text"
)

// VarSources are where a config's variables come from, besides its own vars.
type VarSources struct {
	// Read returns a file of varsFiles, by its path from the root.
	Read func(path string) ([]byte, error)
	// Given are the variables of --var.
	Given map[string]string
}

// variables are those of the config that is being decoded.
type variables struct {
	sources *VarSources // nil if text is to stay as it is written
	// declared says that the config has vars or varsFiles. In any other, as in all
	// that were written before there were variables, braces are text.
	declared bool
	failed   bool
	files    []string
	values   Data
	// names are those that the config declares, or that its expanded texts ask for.
	names []string
	// template is the text that is being read as one.
	template *yaml.Node
}

// varsFields only describe: readVars has read them before the rest of the config.
func varsFields() []field[document] {
	fields := []field[document]{
		optional("vars", data(), func(*document) *Data { return new(Data) },
			`Variables let one config serve several environments. Write '{{ .name }}' in 'compose', in the names
of a 'cert', or in a 'rotate' token. In a config with neither vars nor varsFiles, braces in names
and tokens are plain text. A variable in any other field stays as it is written, with a warning.

A value may be a list or a mapping. Unquoted true, false and whole numbers have their type, and all
else is text. Quote dates and other numbers, which kustomize would rewrite. A variable that is null
must be set by a file or by --var.`),
		optional("varsFiles", listOf(text(checkPath)), func(*document) *[]string { return new([]string) },
			`A list of YAML files that each hold a mapping of variables. A file wins over 'vars' and over earlier
files, and '--var NAME=VALUE' wins over all. Each replaces a variable whole, even a list or a
mapping.

The paths start at the root, not at the config, so each overlay that lists a shared config brings
its own files. kpt refuses a .yaml file that is no resource, so under kpt list the file in
.krmignore, or give it another ending.`),
	}
	for i := range fields {
		fields[i].read = func(value, *document) {}
	}
	return fields
}

func (v value) readVars() {
	before, vars := v.errors, &v.vars
	inline, files := v.peek("vars"), v.peek("varsFiles")
	vars.declared = inline.node != nil || files.node != nil
	vars.add(inline)
	listOf(text(checkPath).then(func(item value, path *string) {
		if vars.sources != nil {
			vars.addFile(item, *path)
		}
	})).read(files, &vars.files)
	vars.names = slices.Sorted(maps.Keys(vars.values))
	if vars.sources != nil {
		for name, text := range vars.sources.Given {
			vars.set(Data{name: typedScalar(text)})
		}
	}
	maps.DeleteFunc(vars.values, func(_ string, value any) bool { return value == nil })
	vars.failed = v.errors > before
}

func (vars *variables) add(v value) {
	var more Data
	uncut(data()).read(v, &more)
	vars.set(more)
}

func (vars *variables) set(more Data) {
	if vars.values == nil && len(more) > 0 {
		vars.values = Data{}
	}
	maps.Copy(vars.values, more)
}

func (vars *variables) addFile(item value, path string) {
	content, err := vars.sources.Read(path)
	if !item.passes(err) {
		return
	}
	mapping, err := parseVarsFile(content)
	if err != nil {
		item.errorf("%s: %v", path, err)
		return
	}
	file := &decoder{log: item.log, verbatim: true}
	vars.add(value{file, mapping, report.Place{File: path, Line: 1}})
	item.errors += file.errors
}

func parseVarsFile(content []byte) (*yaml.Node, error) {
	decoded, err := textfile.Decode(content)
	if err != nil {
		return nil, err
	}
	var mapping *yaml.Node
	for documents := yaml.NewDecoder(strings.NewReader(decoded)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return mapping, nil
		case err != nil: // its text may quote the file
			return nil, fmt.Errorf("%snot valid YAML; check its indentation and quotes", regexp.MustCompile(`line \d+: `).FindString(err.Error()))
		case node.IsNull(&document):
		case mapping != nil:
			return nil, errors.New("there is more than one YAML document; remove the --- between them")
		default:
			mapping = node.Resolve(&document)
		}
	}
}

// expanded is text in which the config's variables are filled in before s reads it.
func expanded(s shape[string]) shape[string] {
	read := s.read
	s.read = func(v value, into *string) {
		switch {
		case !v.vars.declared || !v.hasTag(yaml.NodeTagString) || !strings.Contains(v.node.Value, "{{"):
			read(v, into)
		case v.vars.sources == nil || v.vars.failed:
			*into = v.node.Value
		default:
			if filled, err := v.vars.expand(v.node.Value); v.passes(err) {
				v.vars.template = node.String(string(filled))
				read(value{v.decoder, v.vars.template, v.at}, into)
			}
		}
	}
	return s
}

// asTemplate is s for a text that is run with the variables later.
func asTemplate[T any](s shape[T]) shape[T] {
	read := s.read
	s.read = func(v value, into *T) {
		v.vars.template = v.node
		read(v, into)
	}
	return s
}

var variableUse = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{-?\s*\$?\.(\w+)`) })

// warnIfUnfilled warns of one of the config's variables in a text that is no template.
func (v value) warnIfUnfilled() {
	if len(v.vars.names) == 0 || v.node == v.vars.template || !strings.Contains(v.node.Value, "{{") {
		return
	}
	for _, use := range variableUse().FindAllStringSubmatch(v.node.Value, -1) {
		if slices.Contains(v.vars.names, use[1]) {
			v.log.Warnf(v.at, "the variable %s is not filled in here, so the braces stay in the text; "+
				"variables work in compose, in a cert's names and in rotate tokens", use[1])
			return
		}
	}
}

func (vars *variables) expand(text string) ([]byte, error) {
	template, err := compose.Parse(text)
	if err != nil {
		return nil, err
	}
	vars.names = append(vars.names, template.Names(vars.values)...)
	return template.Run(context.Background(), compose.Inputs{Vars: vars.values})
}
