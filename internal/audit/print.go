package audit

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"mintage.dev/mintage/internal/display"
)

// Write prints the report. Only text depends on the terminal.
func (r *Report) Write(w io.Writer, format display.Format, t display.Terminal) error {
	if format == display.JSON {
		return display.WriteJSON(w, r)
	}
	var out strings.Builder
	total := fmt.Sprintf("%s, %d due.", display.Count(len(r.Values), "value"), r.Due())
	if format == display.Markdown {
		fmt.Fprintf(&out, "**%s**\n\n| Secret | key | source | age | expires | users | due |\n%s|\n", total, strings.Repeat("| --- ", 7))
		for _, v := range r.Values {
			fmt.Fprintf(&out, "| %s |\n", strings.Join(v.cells(display.Cell), " | "))
		}
	} else {
		r.table(&out, t)
		out.WriteString("\n" + total + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (r *Report) table(out *strings.Builder, t display.Terminal) {
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "SECRET\tKEY\tSOURCE\tAGE\tEXPIRES\tUSERS\tDUE")
	for _, v := range r.Values {
		fmt.Fprintln(table, strings.Join(v.cells(display.Line), "\t"))
	}
	_ = table.Flush() // into a string
	for i, line := range strings.Split(strings.TrimSuffix(aligned.String(), "\n"), "\n") {
		colour := display.Plain
		if i > 0 && r.Values[i-1].Due {
			colour = display.Yellow
		}
		out.WriteString(t.Line(colour, line))
	}
}

// cells returns a value's row. quote shows a name as text.
func (v Value) cells(quote func(string) string) []string {
	const none = "-"
	age, expires, due := cmp.Or(v.Age, "unknown"), none, "no"
	if v.Missing {
		age = "missing"
	}
	if !v.Expires.IsZero() {
		expires = v.Expires.Format(time.DateOnly)
	}
	if v.Due {
		due = "yes: " + v.Reason.Phrase()
	}
	if v.Manual != "" {
		due += "; not by mint --due: " + v.Manual
	}
	var users []string
	for _, user := range v.Users {
		if user.Namespace == v.Namespace {
			users = append(users, quote(user.Kind+" "+user.Name))
		} else {
			users = append(users, quote(user.String()))
		}
	}
	return []string{quote(v.Namespace + "/" + v.Secret), quote(v.Key), v.Source, age, expires, cmp.Or(strings.Join(users, ", "), none), due}
}

// Phrase returns the reason in words.
func (r Reason) Phrase() string {
	return map[Reason]string{
		ByRecipient: "a removed recipient could read it",
		ByAge:       "older than maxAge",
		ByExpiry:    "near or past its end",
	}[r]
}
