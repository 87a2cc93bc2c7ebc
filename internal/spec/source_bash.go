package spec

import "cmp"

// Bash is the output of a command. Exactly one of Exec and File is set.
type Bash struct {
	Entry
	Exec    string `json:"exec,omitempty"`
	File    string `json:"file,omitempty"`
	Output  string `json:"output,omitempty"`
	Newline string `json:"newline,omitempty"`
	Encode  string `json:"encode,omitempty"`
	Update  bool   `json:"update,omitempty"`
}

func (b *Bash) Footprint() Footprint { return b.stored().withPath(b.File) }

// The values of Bash.Output and Bash.Newline.
const (
	OutputStdout   = "stdout"
	OutputStderr   = "stderr"
	OutputCombined = "combined"

	NewlineStrip  = "strip"
	NewlineKeep   = "keep"
	NewlineEnsure = "ensure"
)

func bash() shape[Bash] {
	const none = "none"
	exec := within(text(notEmpty), func(b *Bash) *string { return &b.Exec })
	return either(isScalar, exec, objectOf(
		optional("exec", exec, whole[Bash], "A command for bash -c."),
		optional("file", text(checkPath), func(b *Bash) *string { return &b.File }, "A script, relative to the config."),
		optional("output", orBlank(oneOf(OutputStdout, OutputStderr, OutputCombined)), func(b *Bash) *string { return &b.Output },
			"Which output is the value. Default: stdout."),
		optional("encode", orBlank(oneOf(none, Base64, Hex)), func(b *Bash) *string { return &b.Encode },
			"How to encode the output. Default: none."),
		optional("newline", orBlank(oneOf(NewlineStrip, NewlineKeep, NewlineEnsure)), func(b *Bash) *string { return &b.Newline },
			"What happens to trailing line breaks, after encoding. Default: strip."),
		optional("update", boolean(), func(b *Bash) *bool { return &b.Update }, "Run it every time."),
	)).then(func(v value, b *Bash) {
		b.Output, b.Newline = cmp.Or(b.Output, OutputStdout), cmp.Or(b.Newline, NewlineStrip)
		if b.Encode == none {
			b.Encode = ""
		}
		if (b.Exec == "") == (b.File == "") {
			v.errorf("it must say what to run; give exactly one of exec and file")
		}
	}).named("bash")
}
