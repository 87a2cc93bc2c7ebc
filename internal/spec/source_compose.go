package spec

import (
	"cmp"
	"fmt"

	"mintage.dev/mintage/internal/compose"
)

// Compose is the output of a Go template, which is in File or else is Text.
type Compose struct {
	Entry
	Text string `json:"text,omitempty"`
	File string `json:"file,omitempty"`
	Vars Data   `json:"vars,omitempty"`
	// Secrets are the values that Text names by a constant.
	Secrets []SecretRef `json:"-"`
}

func (c *Compose) Footprint() Footprint {
	f := c.unstored().withPath(c.File).following().computed()
	for i := range c.Secrets {
		f.Reads = append(f.Reads, c.Secrets[i].input())
	}
	return f
}

const composeDoc = `The output of Go templates, as 'KEY: template' or 'KEY: {file: path}'. A template runs at every
render and its output is never stored, so an edit takes effect at once.

  .name                     a variable; an unknown one is an error
  index . "name"            an optional variable, as in: index . "name" | default "x"
  secret "KEY"              a value of this Secret
  secret "name/key"         a value of another Secret
  file "path"               a file's content; the path starts at the config's folder
  glob "conf/*"             the paths that match

A template also has Helm's usual functions for text, lists and mappings, such as 'quote',
'required', 'include', 'tpl', 'merge', 'mergeOverwrite', 'deepCopy', 'toYaml', 'fromYaml', 'nindent'
and 'b64enc'. None of them is random, or reads the clock, the environment or the network. TOML,
semantic versions and decimal arithmetic are left out too. In a ConfigMap, 'secret' is an error. An error gives the line and
the function but not the arguments, which may be secret.`

func composed() shape[Compose] {
	return either(isScalar, asTemplate(parsed(parseTemplate)).then(func(v value, _ *Compose) { v.noteIfNumber() }), objectOf(
		required("file", text(checkPath), func(c *Compose) *string { return &c.File }, "The path of a file that holds the template, from the config's folder. Its line endings become LF."),
	)).then(func(v value, c *Compose) {
		c.Vars = v.vars.values
		for i := range c.Secrets {
			c.Secrets[i].At = v.at
		}
	}).named("compose")
}

func parseTemplate(text string, c *Compose) error {
	template, err := compose.Parse(text)
	if err != nil {
		return err
	}
	c.Text = text
	names, _ := template.Calls("secret")
	for _, name := range names {
		if err := parseValueRef(name, grow(&c.Secrets)); err != nil {
			return fmt.Errorf("an argument of secret: %w", err)
		}
	}
	return nil
}

// ValueRef reads the argument of a template's secret function.
func (g *Generator) ValueRef(name string) (r SecretRef, err error) {
	err = parseValueRef(name, &r)
	r.Secret = Ref{cmp.Or(r.Secret.Name, g.Name), cmp.Or(r.Secret.Namespace, g.Namespace)}
	return r, err
}
