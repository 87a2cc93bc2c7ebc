package gc

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"mintage.dev/mintage/internal/cluster"
)

// adoptSecret gives a SealedSecret that was put back the Secret of the deleted
// one, if Kubernetes has not collected that yet. Otherwise sealed-secrets would
// refuse to touch that Secret, and not make it again once it has gone.
func (p *pass) adoptSecret(ctx context.Context, it *item) error {
	secret, err := p.client.GetConfig(ctx, it.Provides(), cluster.MetadataOnly)
	if secret == nil {
		return err
	}
	sealed, err := p.client.Get(ctx, it.APIKind, it.ID, cluster.MetadataOnly)
	if err != nil {
		return err
	}
	owners := secret.GetOwnerReferences()
	for i := range owners {
		if owners[i].UID == it.UID {
			owners[i].UID = sealed.GetUID()
			err = p.client.Patch(ctx, secret.Kind, secret.ID(), cluster.MetadataPatch{OwnerReferences: owners})
		}
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
