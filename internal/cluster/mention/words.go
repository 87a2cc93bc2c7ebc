package mention

import (
	"strings"

	"mintage.dev/mintage/internal/naming"
)

// inText reports the whole words of text that end like a hashed name: in a dash
// and ten letters or digits. Where those could be a hash, it also reports the
// words that go on after them, as a name does that got a nameSuffix later.
//
// A word is letters and digits, and the dashes between them, so "old-app-H" is
// not "app-H". A dot may be part of a name or the end of one, as in
// "app-H.yaml", and both readings are reported.
func inText(text string, found func(Mention)) {
	for dash := 0; ; dash++ {
		next := strings.IndexByte(text[dash:], '-')
		if next < 0 {
			return
		}
		dash += next
		end := dash + naming.SuffixLength
		if end > len(text) {
			return
		}
		if dash == 0 || !allAlphanumeric(text[dash+1:end]) {
			continue
		}
		endingAt(text, dash, end, found)
		if _, _, isHash := naming.Split(text[dash-1 : end]); isHash {
			for ; end < min(len(text), dash+naming.MaxName) && isNameByte(text[end]); end++ {
				endingAt(text, dash, end+1, found)
			}
		}
	}
}

// endingAt reports the words that start before dash and end at end.
func endingAt(text string, dash, end int, found func(Mention)) {
	if !isAlphanumeric(text[end-1]) || !endsWord(text, end) {
		return
	}
	for start := dash - 1; start >= max(0, end-naming.MaxName) && isNameByte(text[start]); start-- {
		if startsWord(text, start) {
			found(Mention{Name: text[start:end], Namespace: qualifier(text[:start])})
		}
	}
}

// qualifier returns the namespace if before ends in "namespace/".
func qualifier(before string) string {
	before, ok := strings.CutSuffix(before, "/")
	if !ok {
		return ""
	}
	for start := len(before) - 1; start >= max(0, len(before)-naming.MaxLabel) && isNameByte(before[start]); start-- {
		if startsWord(before, start) {
			return before[start:]
		}
	}
	return ""
}

func endsWord(text string, end int) bool {
	rest := strings.TrimLeft(text[end:min(len(text), end+naming.MaxName)], "-")
	return rest == "" || !isAlphanumeric(rest[0])
}

func startsWord(text string, start int) bool {
	if !isAlphanumeric(text[start]) {
		return false
	}
	before := strings.TrimRight(text[:start], "-")
	return before == "" || !isAlphanumeric(before[len(before)-1]) || endsInEscape(before)
}

// endsInEscape recognises \n, \u0022 and %2F: JSON or a URL inside a string
// spells the end of a word with letters and digits.
func endsInEscape(text string) bool {
	at := func(back int) string { return text[max(0, len(text)-back):] }
	return at(2) == `\n` || at(2) == `\r` || at(2) == `\t` ||
		len(text) >= 3 && at(3)[0] == '%' ||
		len(text) >= 6 && strings.HasPrefix(at(6), `\u`)
}

func allAlphanumeric(text string) bool {
	for i := range len(text) {
		if !isAlphanumeric(text[i]) {
			return false
		}
	}
	return true
}

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '.'
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || 'A' <= c && c <= 'Z'
}
