package compose

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
)

// parseCost is the work of parsing one byte, and of copying one definition.
const parseCost = 32

var errTooDeep = told{errors.New("template, include or tpl goes too deep; check for a template that includes itself")}

// tpl runs a text as a template, within the run's budget. The text sees the
// definitions around it, and its own end with it.
func (r *run) tpl(text string, data any) (string, error) {
	if len(text) > maxOutput {
		return "", told{errors.New("the text of tpl is over 1 MiB; make it shorter")}
	}
	if err := r.spend(readCost + parseCost*(len(text)+len(r.compiled.Templates()))); err != nil {
		return "", err
	}
	// A whole file is meant as a template. A part of a text may be a password from one.
	mayBeSecret := r.hasRead && !r.constants[text] && !r.files[strings.TrimSpace(text)]
	output, err := r.runText(text, data, mayBeSecret)
	for _, limit := range []error{errTooDeep, errTooLarge, errTooLong} {
		if errors.Is(err, limit) {
			return "", limit
		}
	}
	switch {
	case err == nil:
		return output, nil
	case mayBeSecret:
		return "", told{withheld{"tpl failed on a text that may hold a secret; give it a constant or a file, and pass secrets as its data", err}}
	}
	return "", told{fmt.Errorf("in the text of tpl, %w", err)}
}

func (r *run) runText(text string, data any, mayBeSecret bool) (string, error) {
	inner, err := Parse(text)
	if err != nil {
		return "", err
	}
	if !mayBeSecret {
		maps.Copy(r.constants, inner.constants)
	}
	defer func(outer *template.Template) { r.compiled = outer }(r.compiled)
	if r.compiled, err = r.compiled.Clone(); err == nil {
		err = r.add(inner)
	}
	if err != nil {
		return "", err
	}
	output, err := r.include(mainName, data)
	return output, explain(err)
}

// WithTexts returns the template together with every text that it may give to tpl, for
// Calls and not to be run. Those are its constants, the variables, and what contents
// returns for the arguments of file and glob.
func (t *Template) WithTexts(vars map[string]any, contents func(pattern string) []string) *Template {
	if _, ok := t.calls["tpl"]; !ok {
		return t
	}
	all, seen := &Template{calls: map[string][]string{}}, map[string]bool{}
	texts := textsIn(vars)
	add := func(t *Template) {
		for function, arguments := range t.calls {
			all.calls[function] = append(all.calls[function], arguments...)
		}
		texts = slices.AppendSeq(texts, maps.Keys(t.constants))
		for _, pattern := range slices.Concat(t.calls["file"], t.calls["glob"]) {
			texts = append(texts, contents(pattern)...)
		}
	}
	for add(t); len(texts) > 0; texts = texts[1:] {
		if text := texts[0]; !seen[text] && len(text) <= maxOutput && strings.Contains(text, "{{") {
			seen[text] = true
			if inner, err := Parse(text); err == nil {
				add(inner)
			}
		}
	}
	return all
}

func textsIn(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case map[string]any:
		return textsIn(slices.Collect(maps.Values(value)))
	case []any:
		for _, item := range value {
			texts = append(texts, textsIn(item)...)
		}
	}
	return texts
}
