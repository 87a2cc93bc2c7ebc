package allow

import (
	"crypto/sha256"
	"encoding/hex"
)

// Command is what a bash entry would run: a command line, or a script.
type Command struct {
	Exec   string
	File   string // the script's path, as the config writes it
	Script []byte // its content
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
	if c.File != "" {
		return Need{Kind: Script, Text: string(c.Script), About: "the script " + c.File}
	}
	return Need{Kind: Exec, Text: c.Exec}
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
