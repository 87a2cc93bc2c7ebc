package sopsdoc

import (
	"cmp"
	"fmt"
	"slices"
)

// Order returns data keys in the order in which kustomize prints them. A SOPS
// document opens only while its values stay in the order they were sealed in,
// and the other hosts keep whichever order they are given.
func Order(keys []string) []string {
	ordered := slices.Sorted(slices.Values(keys))
	slices.SortStableFunc(ordered, compareKeys)
	return ordered
}

// CheckOrder reports keys that kustomize prints in a different order from run
// to run. Its comparison can go in a circle: KEY10 < KEY1A < KEY2 < KEY10.
func CheckOrder(keys []string) error {
	ordered := Order(keys)
	for i, earlier := range ordered {
		for _, later := range ordered[i+1:] {
			if compareKeys(earlier, later) > 0 {
				return fmt.Errorf("kustomize prints the keys %s and %s in no fixed order, and sops can open the Secret only in the order in which it was sealed; "+
					"put an underscore after each number inside a key", earlier, later)
			}
		}
	}
	return nil
}

// compareKeys is decided where two keys first differ: letters come after all
// else, and runs of digits compare as numbers. Data keys are ASCII.
func compareKeys(a, b string) int {
	at := 0
	for at < len(a) && at < len(b) && a[at] == b[at] {
		at++
	}
	if at == len(a) || at == len(b) {
		return cmp.Compare(len(a), len(b))
	}
	switch letterA, letterB := isLetter(a[at]), isLetter(b[at]); {
	case letterA && letterB:
		return cmp.Compare(a[at], b[at])
	case letterA:
		return 1
	case letterB:
		return -1
	}

	// A zero counts for something only in a number that has already begun.
	var begun int64
	if (a[at] == '0' || b[at] == '0') && endsInNonZeroNumber(a[:at]) {
		begun = 1
	}
	numberA, digitsA := readNumber(begun, a[at:])
	numberB, digitsB := readNumber(begun, b[at:])
	return cmp.Or(cmp.Compare(numberA, numberB), cmp.Compare(digitsA, digitsB), cmp.Compare(a[at], b[at]))
}

func endsInNonZeroNumber(s string) bool {
	for i := len(s) - 1; i >= 0 && isDigit(s[i]); i-- {
		if s[i] != '0' {
			return true
		}
	}
	return false
}

// readNumber appends the leading digits of s to number. It overflows as
// kustomize's does.
func readNumber(number int64, s string) (value int64, digits int) {
	for ; digits < len(s) && isDigit(s[digits]); digits++ {
		number = number*10 + int64(s[digits]-'0')
	}
	return number, digits
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
