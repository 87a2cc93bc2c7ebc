package engine

import (
	"context"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/inject"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/seal"
	"mintage.dev/mintage/internal/spec"
)

// resolve turns each generator's sources into keys and bytes, unless a stored
// ciphertext can stand in for them. It also gets the caBundles.
func resolve(ctx context.Context, in *input.Input, caBundles []*inject.Target, secrets seal.Secrets, world generators.World, log *report.Log) build.Values {
	all, draws := in.Generators, build.Draws(in.Generators, in.Existing)
	located := make([]generators.Generator, len(all))
	for i, g := range all {
		located[i] = g.Located()
		located[i].Draw = draws[g]
	}
	resolver := generators.NewResolver(located, world, log)
	var reused seal.Reused
	if !world.KeysOnly {
		reused = secrets.Reuse(world.Store)
	}

	values := make(map[*input.Generator][]generators.Value, len(all))
	resolveAll := func(mayWait func(*input.Generator) bool) {
		var wanted []int
		for i, g := range all {
			if _, done := values[g]; !done && reused[g] == nil && g.Treatment != input.Skipped && !mayWait(g) {
				wanted = append(wanted, i)
			}
		}
		for i, resolved := range resolver.Resolve(ctx, wanted) {
			values[all[wanted[i]]] = resolved
		}
	}
	// Minting may replace a value that a reused Secret was sealed with. Only after
	// that is it known which CAs' certificates still hold for the ConfigMaps.
	for again := len(reused) > 0; again; again = reused.DropStale(world.Store) {
		resolveAll(func(g *input.Generator) bool { return g.Kind == spec.KindConfigMap })
	}
	resolver.KnownCAs = reused.CACerts()
	resolveAll(func(*input.Generator) bool { return false })
	for _, target := range caBundles {
		if target.Bundle = target.Known; target.Bundle == nil {
			target.Bundle = resolver.CABundle(target.CA, target.At, target.Optional)
		}
	}
	reused.WarnOfUnchecked(all, log)
	return build.Values{
		Of: values, Sealed: reused, KnownCAs: resolver.KnownCAs,
		Failed: log.Failed() || world.Store.Repeating() || world.Store.Err() != nil,
	}
}
