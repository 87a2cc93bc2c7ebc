package compose

import (
	"errors"
	"fmt"
	"maps"
	"text/template"
)

// parseCost is the work of parsing one byte, and of copying one definition.
const parseCost = 32

var errTooDeep = told{errors.New("include or tpl goes too deep; check for a template that includes itself")}

// tpl runs a text as a template, within the run's budget. The text sees the
// definitions around it, and its own end with it.
func (r *run) tpl(text string, data any) (string, error) {
	if len(text) > maxOutput {
		return "", told{errors.New("the text of tpl is over 1 MiB; make it shorter")}
	}
	if err := r.spend(readCost + parseCost*(len(text)+len(r.compiled.Templates()))); err != nil {
		return "", err
	}
	mayBeSecret := r.hasSecret && !r.constants[text] && !r.files[text]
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
