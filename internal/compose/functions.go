package compose

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"
	"unicode"

	sprig "github.com/go-task/slim-sprig/v3"
	"sigs.k8s.io/yaml"
)

// The functions that Parse adds to a template. A template can't name them itself.
const (
	stepFunction  = "mintageStep"
	enterFunction = "mintageEnter"
	leaveFunction = "mintageLeave"
	printFunction = "mintagePrint"
)

// builtIn are those of text/template that make no text.
const builtIn = "and or not eq ne lt le gt ge len index slice"

// fromSprig is a list, and not sprig's own choice of repeatable functions, which
// has some that are random or read the clock.
const fromSprig = `trunc trim upper lower title substr repeat trimAll trimSuffix trimPrefix contains hasPrefix hasSuffix
	quote squote cat indent nindent replace plural sha1sum sha256sum adler32sum toString toStrings int int64 float64
	split splitList splitn join sortAlpha until untilStep seq toDecimal add add1 sub div mod mul max min maxf minf ceil floor round
	default empty coalesce all any compact ternary fromJson toJson toPrettyJson toRawJson typeOf typeIs typeIsLike kindOf kindIs deepEqual
	base dir clean ext isAbs b64enc b32enc list tuple dict get set unset hasKey pluck pick omit dig
	append prepend first rest last initial reverse uniq without has concat chunk
	regexMatch regexFind regexFindAll regexReplaceAll regexReplaceAllLiteral regexSplit regexQuoteMeta urlParse urlJoin`

// pure returns the functions that depend on their arguments alone.
var pure = sync.OnceValue(func() template.FuncMap {
	functions := template.FuncMap{
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
		"atoi": strconv.Atoi, "b64dec": decodeBase64, "keys": sortedKeys, "values": sortedValues,
		"toYaml": toYAML, "fromYaml": fromYAML,
	}
	maps.Copy(functions, fromHelm())
	all := sprig.TxtFuncMap()
	for name := range strings.FieldsSeq(fromSprig) {
		// Where sprig has a form that fails in place of giving nothing, that one is used.
		functions[name] = all[name]
		if strict, ok := all["must"+strings.ToUpper(name[:1])+name[1:]]; ok {
			functions[name] = strict
		}
	}
	return functions
})

// plainName returns "merge" for "mustMerge". Here every function fails aloud.
func plainName(name string) string {
	if rest, ok := strings.CutPrefix(name, "must"); ok && rest != "" && unicode.IsUpper(rune(rest[0])) {
		if plain := strings.ToLower(rest[:1]) + rest[1:]; pure()[plain] != nil {
			return plain
		}
	}
	return name
}

func isFunction(name string) bool {
	return slices.Contains(strings.Fields(builtIn), name) || new(run).own()[name] != nil || pure()[plainName(name)] != nil
}

// own returns the functions that need the run.
func (r *run) own() template.FuncMap {
	content := func(data []byte, err error) (string, error) { return string(data), err }
	return template.FuncMap{
		"secret": func(name string) (string, error) { return content(read(r, "secret", r.in.Secret, name)) },
		"file": func(path string) (string, error) {
			text, err := content(read(r, "file", r.in.File, path))
			r.files[strings.TrimSpace(text)] = true
			return text, err
		},
		"glob":    func(pattern string) ([]string, error) { return read(r, "glob", r.in.Glob, pattern) },
		"include": r.include,
		"tpl":     r.tpl,
		"fail":    r.fail,
		"required": func(message string, value any) (any, error) {
			if value == nil || value == "" {
				return r.fail(message)
			}
			return value, nil
		},
	}
}

// functions returns those that the template calls, each within the budget.
func (r *run) functions(t *Template) template.FuncMap {
	functions, own := template.FuncMap{
		stepFunction:  func() (string, error) { return "", r.spend(stepCost) },
		enterFunction: r.enter,
		leaveFunction: func() string { r.depth--; return "" },
		printFunction: r.bounded(printFunction, printable),
	}, r.own()
	for name := range t.calls {
		for _, from := range []template.FuncMap{own, pure()} {
			if function, ok := from[plainName(name)]; ok {
				functions[name] = r.bounded(plainName(name), function)
			}
		}
	}
	return functions
}

var errNoValue = told{errors.New("there is no value to print; set the variable, or give it a default")}

// spellsOutNothing reports whether a call would turn a missing value into words such as "<nil>".
func spellsOutNothing(function string, args []reflect.Value) bool {
	switch function {
	case "print", "printf", "println", "html", "js", "urlquery":
		return slices.Contains(args[len(args)-1].Interface().([]any), nil) //nolint:forcetypeassert // they are variadic
	case "toString":
		return args[0].IsNil()
	}
	return false
}

// printable keeps the words "<no value>" out of the output.
func printable(value any) (any, error) {
	if value == nil {
		return nil, errNoValue
	}
	return value, nil
}

func decodeBase64(encoded string) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	return string(decoded), err
}

func sortedKeys(mappings ...map[string]any) (keys []string) {
	for _, mapping := range mappings {
		keys = slices.AppendSeq(keys, maps.Keys(mapping))
	}
	slices.Sort(keys)
	return keys
}

func sortedValues(mapping map[string]any) (values []any) {
	for _, key := range sortedKeys(mapping) {
		values = append(values, mapping[key])
	}
	return values
}

func toYAML(value any) (string, error) {
	encoded, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(encoded), "\n"), err
}

func fromYAML(text string) (value any, err error) {
	err = yaml.Unmarshal([]byte(text), &value)
	return value, err
}
