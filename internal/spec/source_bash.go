package spec

import (
	"cmp"
	"errors"
	"regexp"
)

// Bash is the output of a command. Exactly one of Exec and File is set.
type Bash struct {
	Entry
	Exec    string `json:"exec,omitempty"`
	File    string `json:"file,omitempty"`
	Output  string `json:"output,omitempty"`
	Newline string `json:"newline,omitempty"`
	Encode  string `json:"encode,omitempty"`
	Update  bool   `json:"update,omitempty"`
	// SecretRef are the values in its environment. The Key of each is the variable.
	SecretRef []SecretRef `json:"secretRef,omitempty"`
}

func (b *Bash) Footprint() Footprint {
	f := b.stored().withPath(b.File)
	for i := range b.SecretRef {
		f = f.following(append(f.Reads, b.SecretRef[i].input())...)
	}
	return f
}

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
		optional("secretRef", mappingOf(checkShellVariable, valueRef()), func(b *Bash) *[]SecretRef { return &b.SecretRef },
			"VARIABLE: a KEY of this Secret, or a value of another as secretRef names it. The command gets these in its environment, and runs again when one changes. 'mintage allow' shows and approves the names and references with the command."),
	)).then(func(v value, b *Bash) {
		b.Output, b.Newline = cmp.Or(b.Output, OutputStdout), cmp.Or(b.Newline, NewlineStrip)
		b.SecretRef = sorted(b.SecretRef)
		if b.Encode == none {
			b.Encode = ""
		}
		if (b.Exec == "") == (b.File == "") {
			v.errorf("it must say what to run; give exactly one of exec and file")
		}
	}).named("bash")
}

func checkShellVariable(name string) error {
	if !regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(name) {
		return errors.New("not the name of a shell variable; use letters, digits and '_', and no digit first")
	}
	return nil
}
