package compose

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"time"
)

// Inputs are all that a template can read. A function that is nil fails.
type Inputs struct {
	// Vars holds text, numbers, booleans, and lists and mappings of them.
	Vars         map[string]any
	Secret, File func(name string) ([]byte, error)
	Glob         func(pattern string) ([]string, error)
}

// run is one execution of a template. It has a goroutine of its own, so that it
// can be left behind in the middle of a slow function.
type run struct {
	in       Inputs
	compiled *template.Template
	budget
	// requests takes a read to the caller's goroutine, where Inputs may be used.
	requests chan func()
	// hasRead says that text which is not a constant may now be secret.
	hasRead bool
	// files has the contents of the files that it has read, trimmed.
	files map[string]bool
	// constants are those of the template and of the texts that tpl has run.
	constants map[string]bool
	depth     int
}

// told is an error whose text is safe to show.
type told struct{ error }

func (t told) Unwrap() error { return t.error }

// Run returns the template's output. An error of Inputs is wrapped.
func (t *Template) Run(ctx context.Context, in Inputs) ([]byte, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r := &run{in: in, budget: budget{ctx: ctx}, requests: make(chan func()), files: map[string]bool{}, constants: maps.Clone(t.constants)}
	r.compiled = template.New(mainName).Option("missingkey=error")
	if err := r.add(t); err != nil {
		return nil, err
	}
	var output limited
	done := make(chan error, 1)
	go func() { done <- r.compiled.Execute(&output, clone(in.Vars)) }()
	for deadline := time.Now().Add(maxTime); ; {
		select {
		case read := <-r.requests:
			start := time.Now()
			read()
			deadline = deadline.Add(time.Since(start)) // minting a value may take long
		case err := <-done:
			return output.Bytes(), explain(err)
		case <-time.After(time.Until(deadline)):
			return nil, fmt.Errorf("the template did not finish in %s; check its loops", maxTime)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// add gives the run a template's definitions, and the functions that it calls.
func (r *run) add(t *Template) error {
	r.compiled.Funcs(r.functions(t))
	for name, tree := range t.trees {
		if _, err := r.compiled.AddParseTree(name, tree); err != nil {
			return syntaxError(err)
		}
	}
	return nil
}

// read calls a function of Inputs for the template.
func read[T any](r *run, function string, get func(string) (T, error), name string) (result T, err error) {
	if get == nil {
		return result, told{fmt.Errorf("%s works only in compose; use a variable here", function)}
	}
	finished := make(chan struct{})
	select {
	case r.requests <- func() { result, err = get(name); close(finished) }:
		<-finished
	case <-r.ctx.Done():
		return result, r.ctx.Err()
	}
	if err != nil {
		return result, told{r.unlessSecret(name, err, function+" failed for a name that the template computed; check how it does that")}
	}
	r.hasRead = r.hasRead || function != "glob"
	return result, r.spend(readCost)
}

// unlessSecret returns an error that quotes text, or a stand-in if text may be secret.
func (r *run) unlessSecret(text string, err error, instead string) error {
	if r.hasRead && !r.constants[text] {
		return withheld{instead, err}
	}
	return err
}

// withheld is an error that errors.Is sees, with another text.
type withheld struct {
	text  string
	cause error
}

func (w withheld) Error() string { return w.text }
func (w withheld) Unwrap() error { return w.cause }

func (r *run) fail(message string) (string, error) {
	return "", told{r.unlessSecret(message, errors.New(message), "it failed on purpose, with a message that may hold a secret; give fail or required a constant")}
}

// enter starts every template, whether template, include or tpl has called it.
func (r *run) enter() (string, error) {
	if r.depth++; r.depth > maxDepth {
		return "", errTooDeep
	}
	return "", r.spend(stepCost)
}

func (r *run) include(name string, data any) (string, error) {
	var output limited
	err := r.compiled.ExecuteTemplate(&output, name, data)
	return output.String(), err
}

// explain words an error without its values: text/template and its functions
// quote their arguments.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if safe, ok := errors.AsType[told](err); ok {
		return fmt.Errorf("%s: %w", lineOf(err), safe.error)
	}
	text := err.Error()
	if found := regexp.MustCompile(`map has no entry for key "(\w+)"$`).FindStringSubmatch(text); found != nil {
		return fmt.Errorf("%s: there is no variable %s; check its spelling, or set it in vars, varsFiles or --var", lineOf(err), found[1])
	}
	cause := regexp.MustCompile(`>: (error calling \w+|wrong number of args for \w+|wrong type for value; expected [\w.\[\]]+|range can't iterate|can't evaluate field \w+)`).FindStringSubmatch(text)
	if cause == nil {
		cause = []string{"", "it can't be evaluated"}
	}
	return fmt.Errorf("%s: %s; check the types and the arguments there, which are not shown as they may be secret", lineOf(err), strings.ReplaceAll(cause[1], ";", ","))
}

// limited is a buffer that holds no more than a Secret does.
type limited struct{ bytes.Buffer }

func (l *limited) Write(p []byte) (int, error) {
	if l.Len()+len(p) > maxOutput {
		return 0, told{errors.New("the output is over 1 MiB, more than a ConfigMap or Secret holds; make it shorter")}
	}
	return l.Buffer.Write(p)
}

// clone copies variables, since a template can change a mapping with set.
func clone(value any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, item := range value {
			copied[key] = clone(item)
		}
		return copied
	case []string:
		return slices.Clone(value)
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = clone(item)
		}
		return copied
	}
	return value
}
