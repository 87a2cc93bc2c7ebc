package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"mintage.dev/mintage/internal/store"
)

// maxValueSize is all that a Secret can hold.
const maxValueSize = 1 << 20

// agrees asks a question on the terminal, and reports whether the answer is yes.
func (a *app) agrees(ctx context.Context, question string) bool {
	fmt.Fprint(a.stderr, question, " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n') // a terminal gives one line at a time
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-ctx.Done():
		return false
	}
}

// readValue reads standard input, or on a terminal asks at a hidden prompt.
func (a *app) readValue(id store.ID) ([]byte, error) {
	terminal, ok := a.stdin.(*os.File)
	if !ok || !a.stdinIsTerminal() {
		return io.ReadAll(io.LimitReader(a.stdin, maxValueSize+1))
	}
	fmt.Fprintf(a.stderr, "Value of %s: ", id)
	defer fmt.Fprintln(a.stderr)
	return term.ReadPassword(int(terminal.Fd()))
}
