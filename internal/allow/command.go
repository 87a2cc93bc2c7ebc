package allow

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Command is what a bash entry would run: a command line, or a script.
type Command struct {
	Exec   string
	File   string // the script's path, as the config writes it
	Script []byte // its content
	// Variables has a line for each variable that the config sets for it. They are
	// approved with it, since one such as BASH_ENV decides what runs.
	Variables []string
}

// Pin returns the digest that lok8s keeps beside a command's value. It covers a
// script's path, where an approval covers its content.
func (c Command) Pin() string {
	if c.File != "" {
		return digest("file:" + c.File)
	}
	return digest("exec:" + c.Exec)
}

// Need returns what must be approved before c runs.
func (c Command) Need() Need {
	need := Need{Kind: Exec, Text: c.Exec}
	if c.File != "" {
		need = Need{Kind: Script, Text: string(c.Script), About: "the script " + c.File}
	}
	if len(c.Variables) > 0 {
		// A kind of its own keeps a command that starts with such lines from passing for this.
		need.Kind += withVariables
		need.Text = strings.Join(c.Variables, "\n") + "\n\n" + need.Text
		need.About = strings.TrimSpace(need.About + " with variables, whose values can change without a new approval")
	}
	return need
}

const withVariables Kind = "+env"

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
