package spec

import (
	"testing"
	"time"
)

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90d": 90 * day, "1y": 365 * day, "1d12h": 36 * time.Hour, "2160h0m0s": 90 * day, "100y": 36500 * day,
		"": 0, "90": 0, "0d": 0, "1d0": 0, "1.5d": 0, "-1h": 0, "1w": 0, "90 d": 0, "101y": 0, "999y": 0, "1ms": 0, "100y2562047h": 0,
	} {
		if got, err := ParseDuration(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
