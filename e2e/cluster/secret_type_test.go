package cluster

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestSecretTypesAreCheckedAsTheAPIServerChecksThem(t *testing.T) {
	s := newSite(t)
	type texts = map[string]string
	contents := []texts{
		{},
		{"a": "b"},
		{"username": "u"},
		{"password": ""},
		{"tls.crt": "c"},
		{"tls.crt": "", "tls.key": ""},
		{"ssh-privatekey": ""},
		{"ssh-privatekey": "k"},
	}
	for _, value := range []string{"", "not json", "[]", "null", "{}", `{"a": 1e999}`, "{} {}", "\ufeff{}"} {
		contents = append(contents, texts{".dockercfg": value}, texts{".dockerconfigjson": value})
	}
	types := []corev1.SecretType{
		corev1.SecretTypeOpaque, corev1.SecretTypeBasicAuth, corev1.SecretTypeSSHAuth, corev1.SecretTypeTLS, corev1.SecretTypeDockercfg,
		corev1.SecretTypeDockerConfigJson, corev1.SecretTypeServiceAccountToken, corev1.SecretTypeBootstrapToken, "example.com/own",
	}

	config := "apiVersion: mintage.dev/v1\nkind: Mintage\nmetadata: {name: types}\nsecretGenerator:\n"
	var refusals []error
	try := func(secretType corev1.SecretType, data, annotations texts) {
		meta := metav1.ObjectMeta{Name: fmt.Sprint("s", len(refusals)), Annotations: annotations}
		_, err := s.kube.CoreV1().Secrets(s.namespace).Create(t.Context(),
			&corev1.Secret{ObjectMeta: meta, Type: secretType, StringData: data}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		refusals = append(refusals, err)
		literals, _ := json.Marshal(data)
		written, _ := json.Marshal(annotations)
		config += fmt.Sprintf("- {name: %s, type: %s, literals: %s, options: {annotations: %s}}\n", meta.Name, secretType, literals, written)
	}
	for _, secretType := range types {
		for _, data := range contents {
			try(secretType, data, texts{})
		}
		for _, account := range []string{"", "web"} {
			try(secretType, texts{}, texts{corev1.ServiceAccountNameKey: account})
		}
	}

	messages := s.WithStdin(config).Try("mintage", "render", "-").Stderr
	for i, refusal := range refusals {
		if refused := strings.Contains(messages, fmt.Sprintf("secretGenerator[%d].type", i)); refused != (refusal != nil) {
			t.Errorf("%s\nMintage refuses it: %v; the API server: %v", strings.Split(config, "\n")[4+i], refused, refusal)
		}
	}
}
