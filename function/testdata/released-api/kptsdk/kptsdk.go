// Package kptsdk declares the Go API as it was last released, for hack/apidiff.
package kptsdk

import (
	"github.com/kptdev/krm-functions-sdk/go/fn"

	"mintage.dev/mintage/function"
)

func Processor(function.Processor) fn.ResourceListProcessorFunc { return nil }
