// Package display puts text from a repository or a cluster on a terminal or
// into Markdown, so that it can neither drive the one nor add markup to the other.
package display

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Format is the value of a command's -o flag.
type Format string

// The formats.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	JSON     Format = "json"
)

// String implements pflag.Value.
func (f *Format) String() string { return string(*f) }

// Type implements pflag.Value.
func (f *Format) Type() string { return "FORMAT" }

// Set implements pflag.Value.
func (f *Format) Set(name string) error {
	if given := Format(name); given != Text && given != Markdown && given != JSON {
		return errors.New("choose text, markdown or json")
	}
	*f = Format(name)
	return nil
}

// Line spells out, as Go does, each character that is not simply printed: line
// breaks, escape sequences, and the marks that reorder or hide text. Tabs stay.
func Line(text string) string {
	var line strings.Builder
	for _, r := range text {
		if r == '\t' || unicode.IsGraphic(r) {
			line.WriteRune(r)
		} else {
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return line.String()
}

// Code returns text as a code span of Markdown, in which nothing is a link, a
// mention or a tag.
func Code(text string) string {
	text = Line(text)
	ticks := backticksAround(text, 1)
	if text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// Cell is Code for a table, whose rows are split before their code spans are read.
func Cell(text string) string { return strings.ReplaceAll(Code(text), "|", `\|`) }

// Block returns lines of text as a fenced code block of Markdown.
func Block(language, text string) string {
	fence := backticksAround(text, 3)
	var block strings.Builder
	block.WriteString(fence + language + "\n")
	for line := range strings.Lines(text) {
		block.WriteString(Line(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return block.String() + fence + "\n"
}

// backticksAround returns a run of backticks that is longer than any in text.
func backticksAround(text string, least int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// Colour is a terminal's code for a way to show text.
type Colour string

// The colours.
const (
	Plain  Colour = ""
	Bold   Colour = "1"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
	Cyan   Colour = "36"
)

// Terminal is where text goes.
type Terminal struct{ Coloured bool }

// Line returns text as the function Line does, in a colour if there are colours.
func (t Terminal) Line(colour Colour, text string) string {
	if !t.Coloured || colour == Plain {
		return Line(text) + "\n"
	}
	return "\x1b[" + string(colour) + "m" + Line(text) + "\x1b[0m\n"
}

// Count returns "1 thing" or "2 things".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return strconv.Itoa(n) + " " + thing
}

// Age returns a duration in its largest unit that leaves two or more.
func Age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return fmt.Sprintf("%dd", d/day)
	case d >= 2*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d >= 2*time.Minute:
		return fmt.Sprintf("%dm", d/time.Minute)
	default:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second)
	}
}

// WriteJSON writes a value as an indented document.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
