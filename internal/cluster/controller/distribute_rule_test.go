package controller

import (
	"testing"

	"mintage.dev/mintage/internal/cluster"
)

// Copies marked like this are in clusters, and every later release must know them.
func TestCopyFormat(t *testing.T) {
	marks := map[string]string{"mintage.dev/distributed-from": "pki/bundle", "mintage.dev/distributed-to": "shop/trusted-ca"}
	if source, ok := cluster.SourceOf(annotated("shop", "trusted-ca", marks)); !ok || source != configID(cluster.ConfigMap, "pki", "bundle") {
		t.Errorf("the source is %v, %v", source, ok)
	}
	if _, ok := cluster.SourceOf(annotated("shop", "my-clone", marks)); ok {
		t.Error("a clone under another name passes for a copy")
	}
}
