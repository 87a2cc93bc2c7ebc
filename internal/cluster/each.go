package cluster

import (
	"cmp"

	"mintage.dev/mintage/internal/parallel"
)

// requestsInFlight is how many requests for single objects are worth making at once.
const requestsInFlight = 8

// Each makes a request for every item, several at a time, whether or not some
// fail. It returns the error of the first item that has one.
func Each[T any](items []T, request func(T) error) error {
	return cmp.Or(parallel.All(requestsInFlight, len(items), func(i int) error { return request(items[i]) })...)
}
