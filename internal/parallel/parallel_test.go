package parallel_test

import (
	"fmt"
	"slices"
	"testing"

	"mintage.dev/mintage/internal/parallel"
)

func TestSmallDoesEveryPieceOnce(t *testing.T) {
	for n := range 100 {
		calls := make([]int, n)
		if parallel.Small(n, func(i int) { calls[i]++ }); !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
			t.Errorf("got %v", calls)
		}
	}
}

func TestEachDoesEveryPieceOnce(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		calls := make([]int, n)
		err := parallel.Each(n, func(i int) error { calls[i]++; return nil })
		if err != nil || !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
			t.Errorf("got %v, %v", calls, err)
		}
	}
}

func TestEachReturnsTheFirstError(t *testing.T) {
	err := parallel.Each(1000, func(i int) error {
		if i < 500 {
			return nil
		}
		return fmt.Errorf("piece %d", i)
	})
	if err == nil || err.Error() != "piece 500" {
		t.Errorf("got %v", err)
	}
}

func TestAllGoesOnAfterAnError(t *testing.T) {
	errs := parallel.All(2, 3, func(i int) error { return fmt.Errorf("piece %d", i) })
	if got := fmt.Sprint(errs); got != "[piece 0 piece 1 piece 2]" {
		t.Errorf("got %s", got)
	}
}
