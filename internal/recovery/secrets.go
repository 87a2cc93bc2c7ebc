package recovery

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// Importer turns the input of "store import" into values.
type Importer struct {
	Sys system.System
	// As is the Secret of --as, or zero. Namespace and Identity are the flags of those names.
	As                  store.ID
	Namespace, Identity string
}

// managedTypes are those of Secrets that Kubernetes and Helm keep for themselves.
var managedTypes = []string{"kubernetes.io/service-account-token", "helm.sh/release.v1"}

// Secrets returns the Secrets among some resources that can be imported.
func Secrets(items []*yaml.Node, log *report.Log) (secrets []*yaml.Node) {
	for _, doc := range items {
		switch {
		case node.Text(doc, "apiVersion") != "v1" || node.Text(doc, "kind") != spec.KindSecret:
		case slices.Contains(managedTypes, node.Text(doc, "type")):
			log.Infof(report.Place{}, "left out %s, of type %s", nameOf(doc), node.Text(doc, "type"))
		default:
			secrets = append(secrets, doc)
		}
	}
	return secrets
}

// Values returns the entries that Secrets stand for, each once.
func (m Importer) Values(secrets []*yaml.Node, configs []*spec.Config) ([]store.Given, error) {
	if m.As.Name != "" && len(secrets) > 1 {
		return nil, fmt.Errorf("--as names one generator, but the input holds %d Secrets; import them one by one", len(secrets))
	}
	var values []store.Given
	index := map[store.ID]int{}
	for _, secret := range secrets {
		id := m.generatorOf(secret, configs)
		if node.Get(secret, "sops") != nil {
			return nil, fmt.Errorf(`in the Secret %s, the data is sealed, and is not in a file that "sops -d" opens; `+
				"import the whole file that sops or Mintage wrote", nameOf(secret))
		}
		data, err := manifest.SecretValues(secret)
		if err != nil {
			return nil, fmt.Errorf("in the Secret %s, %w; nothing was imported", nameOf(secret), err)
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			id.Key = key
			i, seen := index[id]
			if !seen {
				index[id], values = len(values), append(values, store.Given{ID: id, Bytes: data[key], Since: creationOf(secret)})
			} else if !bytes.Equal(values[i].Bytes, data[key]) {
				return nil, fmt.Errorf("the input holds two values for %s, as from two environments; "+
					"import only the Secrets of this store's environment", id)
			}
		}
	}
	if len(values) == 0 {
		return nil, errors.New("the Secrets hold no data; nothing was imported")
	}
	return values, nil
}

func (m Importer) generatorOf(secret *yaml.Node, configs []*spec.Config) store.ID {
	id := store.ID{Name: naming.Plain(nameOf(secret)), Namespace: m.Namespace}
	if m.As.Name != "" {
		id = m.As
	} else if g := makerOf(secret, configs); g != nil && m.Namespace == "" {
		id = generators.IDOf(g, "").Normal()
	}
	id.Namespace = cmp.Or(id.Namespace, node.Text(secret, "metadata", "namespace"))
	return id.Normal()
}

// creationOf returns when a cluster created a Secret, or zero.
func creationOf(secret *yaml.Node) time.Time {
	created, _ := time.Parse(time.RFC3339, node.Text(secret, "metadata", "creationTimestamp"))
	return created.UTC()
}
