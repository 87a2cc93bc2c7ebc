package cluster

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"slices"
	"strings"
	"time"
)

// Expiry says when the first of the certificates under one key ends.
type Expiry struct {
	Key      string    `json:"key"`
	NotAfter time.Time `json:"notAfter"`
}

// Expiries returns one for each key of a ConfigMap or Secret that holds
// certificates in PEM, in order of key.
func (o *Object) Expiries() []Expiry {
	var expiries []Expiry
	for _, field := range []string{"data", "binaryData"} {
		for key, text := range o.Strings(field) {
			value := []byte(text)
			if o.Kind.Name == Secret || field == "binaryData" {
				value, _ = base64.StdEncoding.DecodeString(text) // The API server has checked the encoding.
			}
			if ends := certificateEnds(value); len(ends) > 0 {
				expiries = append(expiries, Expiry{key, slices.MinFunc(ends, time.Time.Compare)})
			}
		}
	}
	slices.SortFunc(expiries, func(a, b Expiry) int { return strings.Compare(a.Key, b.Key) })
	return expiries
}

func certificateEnds(value []byte) (ends []time.Time) {
	for block, rest := pem.Decode(value); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			ends = append(ends, certificate.NotAfter.UTC())
		}
	}
	return ends
}
