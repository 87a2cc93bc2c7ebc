// Package sorted puts lists into the order in which they are compared and printed.
package sorted

import (
	"cmp"
	"slices"
)

// Set returns a new list with each of the items once, in ascending order.
func Set[T cmp.Ordered](items []T) []T { return slices.Compact(slices.Sorted(slices.Values(items))) }
