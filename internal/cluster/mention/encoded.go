package mention

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
)

const (
	gzipMagic       = "\x1f\x8b"
	gzipMagicBase64 = "H4sI"

	chunkSize = 64 << 10
	// chunkOverlap holds any "namespace/name", so that none is lost between two chunks.
	chunkOverlap = naming.MaxLabel + 1 + naming.MaxName
)

// eachDecoded visits what a ConfigMap or Secret holds in base64 or gzip. A
// Secret may hold a chart's values, and Helm keeps its releases in both layers.
func eachDecoded(object *cluster.Object, visit func(text string)) {
	field := "data"
	if object.Kind.Name == cluster.ConfigMap {
		field = "binaryData"
		for _, text := range object.Strings("data") {
			eachInflated([]byte(text), visit)
		}
	}
	for _, encoded := range object.Strings(field) {
		// The API server has checked the encoding.
		value, _ := base64.StdEncoding.DecodeString(encoded)
		visit(string(value))
		eachInflated(value, visit)
	}
}

// eachInflated visits a value if it is gzip, as far as that can be read. A
// megabyte may inflate to a gigabyte, so it goes chunk by chunk.
func eachInflated(value []byte, visit func(text string)) {
	var compressed io.Reader = bytes.NewReader(value)
	if bytes.HasPrefix(value, []byte(gzipMagicBase64)) {
		compressed = base64.NewDecoder(base64.StdEncoding, compressed)
	} else if !bytes.HasPrefix(value, []byte(gzipMagic)) {
		return
	}
	inflated, err := gzip.NewReader(compressed)
	if err != nil {
		return
	}
	chunk := make([]byte, chunkSize)
	for kept := 0; ; kept = copy(chunk, chunk[chunkSize-chunkOverlap:]) {
		n, err := io.ReadFull(inflated, chunk[kept:])
		visit(string(chunk[:kept+n]))
		if err != nil {
			return
		}
	}
}
