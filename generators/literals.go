package generators

import "mintage.dev/mintage/internal/spec"

func init() {
	implement(func(l *spec.Literal) entry { return constant([]byte(l.Value)) })
	implement(func(b *spec.B64) entry { return constant(b.Bytes) })
}

func constant(bytes []byte) entry {
	return entry{resolve: single(func(*task) (value, error) { return plain(bytes), nil })}
}
