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
	if !b.Update {
		f.Renewal = ByMinting
	}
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

const bashDoc = `The output of commands, made once and stored. Write 'KEY: command', or a mapping. No command runs
until 'mintage allow' has approved it.

A command runs in the config's folder, with your environment and no input. It must succeed within 60
seconds, and print more than a line break but at most 1 MiB. Otherwise the run fails, and shows none
of the output, which may be secret. Output counts until two seconds after the command has ended, so
a child in the background doesn't hold up the run.

The run may hold the store's lock, so the command can't change the store. The image has no shell, so
it can only serve a value that is already stored.

After you edit 'exec', or the path in 'file', the command runs again once it is approved. After you
edit the script or another field, the value stays and the run warns.`

func bash() shape[Bash] {
	const none = "none"
	exec := within(text(notEmpty), func(b *Bash) *string { return &b.Exec })
	return either(isScalar, exec, objectOf(
		optional("exec", exec, whole[Bash], "A command for 'bash -c'. Give either this or 'file'."),
		optional("file", text(checkPath), func(b *Bash) *string { return &b.File }, "The path of a script, from the config's folder."),
		optional("output", orBlank(oneOf(OutputStdout, OutputStderr, OutputCombined)), func(b *Bash) *string { return &b.Output },
			"The output that becomes the value: 'stdout' (the default), 'stderr', or 'combined' for all of the first and then all of the second."),
		optional("encode", orBlank(oneOf(none, Base64, Hex)), func(b *Bash) *string { return &b.Encode },
			"The encoding of the output: 'none' (the default), 'base64' or 'hex'. A final line break is encoded too."),
		optional("newline", orBlank(oneOf(NewlineStrip, NewlineKeep, NewlineEnsure)), func(b *Bash) *string { return &b.Newline },
			"What happens to line breaks at the end, after encoding: 'strip' (the default), 'keep', or 'ensure' for exactly one LF."),
		optional("update", boolean(), func(b *Bash) *bool { return &b.Update }, "With true, the command runs on every render, and not only on the first."),
		optional("secretRef", mappingOf(checkShellVariable, valueRef()), func(b *Bash) *[]SecretRef { return &b.SecretRef },
			`Values for the command's environment. Each variable names a KEY of this Secret, or a value of
another as 'secretRef' does. The command runs again when one of them changes.`),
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
