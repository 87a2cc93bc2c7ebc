package review

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/display"
	"mintage.dev/mintage/internal/store"
)

// Write prints the summary. Only text depends on the terminal.
func (s *Summary) Write(w io.Writer, format display.Format, t display.Terminal) error {
	if format == display.JSON {
		return display.WriteJSON(w, s)
	}
	var out strings.Builder
	if format == display.Markdown {
		s.markdown(&out)
	} else {
		s.text(&out, t)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (s *Summary) text(out *strings.Builder, t display.Terminal) {
	section := func(title string, lines int, body func()) {
		if lines > 0 {
			out.WriteString(t.Line(display.Bold, title))
			body()
			out.WriteString("\n")
		}
	}
	section("Values", len(s.Values), func() {
		for _, v := range s.Values {
			sign, colour := signOf(v.effect())
			out.WriteString(t.Line(colour, fmt.Sprintf("  %s %s/%s %s: %s", sign, v.Namespace, v.Secret, v.Key, v.describe())))
		}
	})
	section("Objects", len(s.Objects), func() {
		for _, o := range s.Objects {
			sign, colour := signOf(o.Action)
			out.WriteString(t.Line(colour, fmt.Sprintf("  %s %s: %s", sign, o.ID, o.describe(display.Line))))
			for _, note := range o.notes(display.Line) {
				out.WriteString(t.Line(display.Plain, "      "+note))
			}
			for line := range strings.Lines(o.Diff) {
				out.WriteString(t.Line(diffColours[line[0]], "      "+strings.TrimSuffix(line, "\n")))
			}
		}
	})
	section("Restarts", len(s.Restarts), func() {
		for _, id := range s.Restarts {
			out.WriteString(t.Line(display.Yellow, "  "+id.String()))
		}
	})
	section(manualTitle, len(s.Manual), func() {
		for _, m := range s.Manual {
			out.WriteString(t.Line(display.Red, fmt.Sprintf("  ! %s/%s %s: %s; %s", m.Namespace, m.Secret, m.Key, m.Reason, m.Manual)))
		}
	})
	out.WriteString(s.total() + "\n")
}

const manualTitle = "Due, and not rotated"

var diffColours = map[byte]display.Colour{'+': display.Green, '-': display.Red, '@': display.Cyan}

func signOf(action Action) (string, display.Colour) {
	switch action {
	case Create:
		return "+", display.Green
	case Remove:
		return "-", display.Red
	default:
		return "~", display.Yellow
	}
}

func (s *Summary) markdown(out *strings.Builder) {
	fmt.Fprintf(out, "**%s**\n", s.total())
	if len(s.Values) > 0 {
		out.WriteString("\n### Values\n\n| Secret | key | what happens |\n| --- | --- | --- |\n")
	}
	for _, v := range s.Values {
		fmt.Fprintf(out, "| %s | %s | %s |\n", display.Cell(v.Namespace+"/"+v.Secret), display.Cell(v.Key), v.describe())
	}
	if len(s.Objects) > 0 {
		out.WriteString("\n### Objects\n")
	}
	for _, o := range s.Objects {
		fmt.Fprintf(out, "\n%s: %s\n", display.Code(o.String()), o.describe(display.Code))
		for _, note := range o.notes(display.Code) {
			fmt.Fprintf(out, "- %s\n", note)
		}
		if o.Diff != "" {
			out.WriteString("\n" + display.Block("diff", o.Diff))
		}
	}
	if len(s.Restarts) > 0 {
		out.WriteString("\n### Restarts\n\n")
	}
	for _, id := range s.Restarts {
		fmt.Fprintf(out, "- %s\n", display.Code(id.String()))
	}
	if len(s.Manual) > 0 {
		out.WriteString("\n### " + manualTitle + "\n\n")
	}
	for _, m := range s.Manual {
		fmt.Fprintf(out, "- %s %s: %s; %s\n", display.Code(m.Namespace+"/"+m.Secret), display.Code(m.Key), m.Reason, m.Manual)
	}
}

func (s *Summary) total() string {
	if s.IsEmpty() {
		return "No changes."
	}
	return fmt.Sprintf("Plan: %s, %s, %s.",
		display.Count(len(s.Values), "value"), display.Count(len(s.Objects), "object"), display.Count(len(s.Restarts), "restart"))
}

func (v Value) effect() Action {
	if v.Reason == store.CauseNew {
		return Create
	}
	return Change
}

var (
	actionPhrases = map[store.Action]string{
		store.ActionMint:   "minted",
		store.ActionRemake: "made again",
		store.ActionReturn: "returns to an earlier value",
		store.ActionSupply: "to be supplied, at mint's prompt or by mintage store set",
		store.ActionUpdate: "read again",

		store.ActionWithhold: "withheld from the Secret's fields in Vault",
		store.ActionPublish:  "moved into the Secret's fields in Vault",
		store.ActionEncrypt:  "encrypted in the package's Store",
	}
	reasonPhrases = map[store.Cause]string{
		store.CauseToken:   "its rotate token changed",
		store.CauseInput:   "an input changed",
		store.CauseRenewed: "its config changed",
		store.CauseConfig:  "its config changed",
		store.CauseDeleted: "its file is gone",
	}
)

func (v Value) describe() string {
	return fmt.Sprintf("%s (%s)", cmp.Or(actionPhrases[v.Action], string(v.Action)), cmp.Or(reasonPhrases[v.Reason], string(v.Reason)))
}

// describe says what happens to an object. quote shows a name as text.
func (o Object) describe(quote func(string) string) string {
	certain := slices.DeleteFunc(slices.Clone(o.Keys), func(key string) bool { return slices.Contains(o.Uncertain, key) })
	verb := string(o.Action) + "d"
	if o.MayBeNew {
		verb = "created or changed"
	}
	if len(certain) == 0 {
		return verb
	}
	return fmt.Sprintf("%s (%s)", verb, list(certain, quote))
}

func (o Object) notes(quote func(string) string) []string {
	var notes []string
	if len(o.Uncertain) > 0 {
		notes = append(notes, "sealed, and perhaps changed: "+list(o.Uncertain, quote))
	}
	if len(o.Fields) > 0 {
		notes = append(notes, "changed beside the data: "+strings.Join(o.Fields, ", "))
	}
	if len(o.Unmoved) > 0 {
		names := make([]string, len(o.Unmoved))
		for i, id := range o.Unmoved {
			names[i] = id.String()
		}
		notes = append(notes, "used, with no restart, by: "+list(names, quote))
	}
	return notes
}

func list(names []string, quote func(string) string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return strings.Join(quoted, ", ")
}
