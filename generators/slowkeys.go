package generators

import (
	"context"
	"fmt"
	"io"
	"sync"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/parallel"
	"mintage.dev/mintage/internal/store"
)

// standInBits is the size of the RSA key that all entries share in a preview.
const standInBits = 1024

// keyField is one of the private keys that an entry is made with.
type keyField struct {
	name string
	kind mint.KeyKind
}

// keyOrder tells a private key from all others of the run.
type keyOrder struct {
	owner store.ID
	token string
	keyField
}

func (t *task) order(field keyField) keyOrder {
	return keyOrder{t.id(t.Gives[0].StoredAs).Normal(), t.token(), field}
}

// newKey returns a new private key. With the first slow one, all the others that
// the run lacks are made too, in parallel.
func (t *task) newKey(field keyField) ([]byte, error) {
	if !field.kind.Slow() {
		return mint.NewKey(t.Sys.Rand, field.kind)
	}
	r, order := t.owner.resolver, t.order(field)
	if t.Preview {
		field.kind.Bits = standInBits
		order, r.ahead = keyOrder{keyField: keyField{kind: field.kind}}, nil
	}
	r.makeKeys(append(r.ordersAhead(), order))
	made := t.Memory.keys[order]
	return made.bytes, made.err
}

func (r *Resolver) ordersAhead() []keyOrder {
	var orders []keyOrder
	for _, t := range r.ahead {
		for _, field := range t.slow {
			if order := t.order(field); field.kind.Slow() && t.state != failed && !t.Store.Holds(order.owner, order.token) {
				orders = append(orders, order)
			}
		}
	}
	r.ahead = nil
	return orders
}

func (r *Resolver) makeKeys(orders []keyOrder) {
	sys, memory := r.world.Sys, r.world.Memory
	var wanted []keyOrder
	for _, order := range orders {
		if _, ok := memory.keys[order]; !ok {
			memory.keys[order] = outcome{}
			wanted = append(wanted, order)
		}
	}

	made := make([]outcome, len(wanted))
	var progress sync.Mutex
	started := 0
	_ = parallel.Each(len(wanted), func(int) error {
		progress.Lock() // Keys are announced in their order.
		i := started
		if started++; sys.Progress != nil && !r.world.Preview {
			_, _ = fmt.Fprintf(sys.Progress, "making RSA key %d of %d (%d bits) for %s\n", started, len(wanted), wanted[i].kind.Bits, wanted[i].owner)
		}
		progress.Unlock()
		made[i].bytes, made[i].err = slowKey(r.ctx, sys.Rand, wanted[i].kind)
		return nil // each key's owner reports its error
	})
	for i, order := range wanted {
		memory.keys[order] = made[i]
	}
}

// slowKey stops waiting for a key when ctx ends. Making one can't be interrupted.
func slowKey(ctx context.Context, random io.Reader, kind mint.KeyKind) ([]byte, error) {
	done := make(chan outcome, 1)
	if ctx.Err() == nil {
		go func() {
			key, err := mint.NewKey(random, kind)
			done <- outcome{key, err}
		}()
	}
	select {
	case made := <-done:
		return made.bytes, made.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
