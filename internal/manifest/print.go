package manifest

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest/syntax"
	"mintage.dev/mintage/internal/parallel"
)

// Print writes items for "kubectl apply -f -", without the annotations of
// hosts. It writes nothing if one of them can't be encoded.
func Print(w io.Writer, items []*yaml.RNode) error {
	batches, err := encodeEach(items, func(out []byte, i int) ([]byte, error) {
		if i > 0 {
			out = append(out, "---\n"...)
		}
		return syntax.AppendDocument(out, withoutAnnotations(items[i].YNode(), IsHostAnnotation))
	})
	if err != nil {
		return err
	}
	return writeAll(w, batches)
}

// scratches spare each batch the garbage of growing to its size.
var scratches = sync.Pool{New: func() any { return new([]byte) }}

// encodeEach encodes items on all cores, and returns their text in batches.
func encodeEach(items []*yaml.RNode, appendItem func(out []byte, i int) ([]byte, error)) ([][]byte, error) {
	const batchSize = 64
	batches := make([][]byte, (len(items)+batchSize-1)/batchSize)
	return batches, parallel.Each(len(batches), func(b int) (err error) {
		scratch := scratches.Get().(*[]byte)
		defer scratches.Put(scratch)
		*scratch = (*scratch)[:0]
		for i := b * batchSize; i < min((b+1)*batchSize, len(items)); i++ {
			if *scratch, err = appendItem(*scratch, i); err != nil {
				return fmt.Errorf("cannot encode %s: %w", identify(items[i].YNode()), err)
			}
		}
		batches[b] = bytes.Clone(*scratch)
		return nil
	})
}

func writeAll(w io.Writer, batches [][]byte) error {
	for _, batch := range batches {
		if _, err := w.Write(batch); err != nil {
			return cannot("write the output", err)
		}
	}
	return nil
}
