// Package function declares the Go API as it was last released, for hack/apidiff.
// A release adds its new declarations here. None is ever changed or removed.
package function

import (
	"io"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
)

type Processor struct {
	Store    string
	Root     string
	Identity string
	Strict   bool
	Frozen   bool
	Environ  []string
	Log      io.Writer
}

func (Processor) Process(*framework.ResourceList) error { return nil }
