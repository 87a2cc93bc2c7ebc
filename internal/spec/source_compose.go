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
	f := c.unstored().withPath(c.File).following()
	for i := range c.Secrets {
		f.Reads = append(f.Reads, c.Secrets[i].input())
	}
	return f
}

func composed() shape[Compose] {
	return either(isScalar, parsed(parseTemplate).then(func(v value, _ *Compose) { v.noteIfNumber() }), objectOf(
		required("file", text(checkPath), func(c *Compose) *string { return &c.File }, "A file that holds the template, relative to the config."),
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
