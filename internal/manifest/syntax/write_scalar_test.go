package syntax

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func TestQuotesAreThoseThatTheParserNeeds(t *testing.T) {
	check := func(t rapid.TB, s string) {
		want := (&yaml.Node{Kind: yaml.ScalarNode, Value: s}).ShortTag() != yaml.NodeTagString
		if got := needsQuotes(&yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: s}); got != want {
			t.Errorf("%q needs quotes: %v, want %v", s, got, want)
		}
	}
	samples := []string{
		"", "~", "<<", "null", "true", "false", "yes", "100m", "128Mi", "1", "-1", "1_000", "0xfe", "0o17", "0b11", "1.5e+3", ".5", ".inf", "-.inf", ".nan",
		".NaN", "+.Inf", "True", "tRUE", "2026-01-02", "2026-1-2T3:4:5.6Z", "2026-01-02t03:04:05,6-07:00", "2026-01-02 03:04:05",
	}
	for _, s := range samples {
		check(t, s)
		check(t, strings.ToUpper(s))
	}
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.SampledFrom(samples).Draw(t, "sample")
		at := rapid.IntRange(0, len(s)).Draw(t, "at")
		for c := ' '; c <= '~'; c++ {
			check(t, s[:at]+string(c)+s[at:])
		}
	})
}
