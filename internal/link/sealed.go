package link

import (
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/seal/sealedsecret"
)

// finishSealedSecret passes a SealedSecret's name and marks on to its Secret,
// unless it would not open under that name.
func finishSealedSecret(o *lineage.Named, log *report.Log) {
	if !naming.IsSealedSecret(o.Item.Doc) {
		return
	}
	if err := sealedsecret.CheckBinding(o.Item.Doc); err != nil {
		log.Errorf(o.At, "%s: %v", o, err)
		return
	}
	sealedsecret.UpdateTemplate(o.Item.Doc)
}
