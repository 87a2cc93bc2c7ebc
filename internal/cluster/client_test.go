package cluster

import (
	"errors"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestRefusalOfASecretIsNotQuoted(t *testing.T) {
	refusal := apierrors.NewForbidden(schema.GroupResource{Resource: "secrets"}, "db", errors.New("the policy dislikes hunter2"))
	err := Withhold(ConfigKind(Secret), refusal)
	if strings.Contains(err.Error(), "hunter2") || !apierrors.IsForbidden(err) {
		t.Errorf("got %v", err)
	}
}
