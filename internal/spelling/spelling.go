// Package spelling finds the word that a mistyped one stands for.
package spelling

import "strings"

// Nearest returns the known word that word is a slip for, or "".
func Nearest(word string, known []string) string {
	word = strings.ToLower(word)
	best, fewest := "", len(word)
	for _, candidate := range known {
		allowed := max(1, min(3, len(candidate)/3))
		if len(word) > len(candidate)+allowed {
			continue
		}
		if edits := editDistance(word, strings.ToLower(candidate)); edits <= allowed && edits < fewest {
			best, fewest = candidate, edits
		}
	}
	return best
}

// editDistance counts the bytes to add, drop, change or swap with a neighbour.
func editDistance(a, b string) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			change := last[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}

// IsSlip reports whether typed is another word than meant, and yet stands for it.
func IsSlip(typed, meant string) bool { return typed != meant && Nearest(typed, []string{meant}) != "" }
