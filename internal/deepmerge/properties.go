package deepmerge

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/magiconair/properties"
	"golang.org/x/text/encoding/charmap"

	"mintage.dev/mintage/internal/text"
)

// entry is a property with its continuation lines, or else a comment or a blank
// line. Entries are kept as written, so no escape changes.
type entry struct {
	text       string
	key, value string
	isProperty bool
}

// mergeProperties copies whole lines, so their bytes come back as they were,
// be they UTF-8 or Java's traditional Latin-1.
func mergeProperties(base, patch []byte) ([]byte, error) {
	patch, charset := inCharsetOf(base, patch)
	b, p, err := parseBoth(base, patch, "a properties file", func(data []byte) ([]entry, bool) { return parseProperties(data, charset) })
	if err != nil {
		return nil, err
	}
	changes := map[string]entry{}
	for _, e := range p {
		if e.isProperty {
			changes[e.key] = e
		}
	}
	var out strings.Builder
	written := map[string]bool{}
	write := func(key string) {
		if change := changes[key]; !written[key] && change.value != "null" {
			out.WriteString(change.text)
		}
		written[key] = true
	}
	for _, e := range b {
		if _, changed := changes[e.key]; changed && e.isProperty {
			write(e.key)
		} else {
			out.WriteString(e.text)
		}
	}
	for _, e := range p {
		if e.isProperty {
			write(e.key)
		}
	}
	return text.EncodeLike(base, out.String()), nil
}

// inCharsetOf converts a patch that is in the other character set than its base,
// as no program could read a mix of the two. An ASCII base suits both.
func inCharsetOf(base, patch []byte) ([]byte, properties.Encoding) {
	_, baseErr := text.Decode(base)
	decoded, patchErr := text.Decode(patch)
	switch {
	case baseErr == nil && patchErr == nil:
		return patch, properties.UTF8
	case baseErr == nil && slices.ContainsFunc(base, func(b byte) bool { return b > unicode.MaxASCII }):
		patch, _ = charmap.ISO8859_1.NewDecoder().Bytes(patch) // Every byte is a character.
		return patch, properties.UTF8
	case patchErr == nil:
		patch = nil
		for _, unit := range utf16.Encode([]rune(decoded)) {
			if unit <= unicode.MaxLatin1 {
				patch = append(patch, byte(unit))
			} else {
				patch = fmt.Appendf(patch, `\u%04x`, unit)
			}
		}
	}
	return patch, properties.ISO_8859_1
}

func parseProperties(data []byte, charset properties.Encoding) (entries []entry, ok bool) {
	loader := properties.Loader{Encoding: charset, DisableExpansion: true}
	decoded, err := text.Decode8Bit(data)
	if err != nil {
		return nil, false
	}
	if !strings.Contains(decoded, "\n") {
		decoded = text.UnixLines(decoded)
	}
	for _, line := range logicalLines(decoded) {
		// The library ends a continued line at CR, where Java goes on past CRLF.
		parsed, err := loader.LoadBytes([]byte(strings.ReplaceAll(line, "\r\n", "\n")))
		if err != nil || parsed.Len() > 1 {
			return nil, false
		}
		e := entry{text: line, isProperty: parsed.Len() == 1}
		if e.isProperty {
			e.key = parsed.Keys()[0]
			e.value, _ = parsed.Get(e.key)
		}
		entries = append(entries, e)
	}
	return entries, true
}

// logicalLines joins each line that ends in an odd number of backslashes to the
// next. Every line that it returns is ended.
func logicalLines(file string) []string {
	var lines []string
	var open strings.Builder
	for line := range strings.Lines(file) {
		content := strings.TrimRight(line, "\r\n")
		isComment := open.Len() == 0 && strings.IndexAny(strings.TrimLeft(content, " \t\f"), "#!") == 0
		if open.WriteString(line); !strings.HasSuffix(line, "\n") {
			open.WriteByte('\n')
		}
		if backslashes := len(content) - len(strings.TrimRight(content, `\`)); isComment || backslashes%2 == 0 {
			lines = append(lines, open.String())
			open.Reset()
		}
	}
	if open.Len() > 0 {
		lines = append(lines, open.String()+"\n")
	}
	return lines
}
