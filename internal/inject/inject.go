// Package inject is the stage that fills caBundle in the resources that ask for it
// with the annotation mintage.dev/inject-ca.
package inject

import (
	"encoding/base64"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/spec"
)

// Target is a resource that asks for a CA.
type Target struct {
	CA spec.Ref
	At report.Place
	// Optional says that an earlier run has filled it, perhaps from another store.
	Optional bool
	// Known is the CA's bundle, if an earlier run of the build has read it.
	Known []byte
	// Bundle is for the caller to set. While it is nil, Fill does nothing.
	Bundle []byte

	res    *input.Resource
	fields []field
}

// field is a caBundle, which need not exist yet.
type field struct {
	in   *yaml.Node
	path []string
}

// Find returns the resources that this run is to fill, given the CAs of the build's earlier runs.
func Find(in *input.Input, earlier []CA, log *report.Log) (targets []*Target) {
	for _, res := range in.Resources {
		if !res.IsLive() || res.Field("metadata", "annotations", naming.AnnotationInjectCA) == nil {
			continue
		}
		t := &Target{At: res.AtField("metadata").Child("annotations").Child(naming.AnnotationInjectCA), res: res, fields: fieldsOf(res)}
		ca, err := spec.ParseRef(res.Annotation(naming.AnnotationInjectCA))
		if err != nil {
			log.Errorf(t.At, "%v", err)
			continue
		} else if t.fields == nil {
			log.Errorf(t.At, "this resource has no caBundle to fill; the annotation is for webhook configurations, "+
				"for APIServices with a service, and for CRDs with a conversion webhook")
			continue
		}
		own := declaring(ca, in.Generators)
		if len(own) == 0 && isDeclaredApart(ca, in) {
			continue
		}
		if t.CA = ca; ca.Namespace == "" && len(own) == 1 {
			t.CA.Namespace = own[0]
		}
		if len(own) == 0 {
			t.Optional = (in.Host.IsMidBuild || in.Host.MayFollowBuild) && t.wasFilled()
			if known, err := among(earlier, ca); err != nil {
				if !t.Optional {
					log.Errorf(t.At, "%v", err)
				}
				continue
			} else if known != nil {
				t.CA, t.Known = known.Ref, known.Bundle
			}
		}
		targets = append(targets, t)
	}
	return targets
}

// wasFilled tells an earlier run's work from a certificate that the manifest came with.
func (t *Target) wasFilled() bool {
	return t.res.Annotation(naming.AnnotationInjectedCA) == t.res.Annotation(naming.AnnotationInjectCA) && !slices.ContainsFunc(t.fields, field.isEmpty)
}

func fieldsOf(res *input.Resource) (fields []field) {
	switch res.Group() + "/" + res.Kind {
	case "admissionregistration.k8s.io/ValidatingWebhookConfiguration", "admissionregistration.k8s.io/MutatingWebhookConfiguration":
		fields = []field{} // a chart may switch off all of its webhooks
		for _, webhook := range node.Items(res.Doc, "webhooks") {
			if node.Get(webhook, "clientConfig") != nil {
				fields = append(fields, field{webhook, []string{"clientConfig", "caBundle"}})
			}
		}
	case "apiextensions.k8s.io/CustomResourceDefinition":
		if !node.IsNull(res.Field("spec", "conversion", "webhook")) {
			fields = []field{{res.Doc, []string{"spec", "conversion", "webhook", "clientConfig", "caBundle"}}}
		}
	case "apiregistration.k8s.io/APIService":
		if !node.IsNull(res.Field("spec", "service")) {
			fields = []field{{res.Doc, []string{"spec", "caBundle"}}}
		}
	}
	return fields
}

// isEmpty is also true of the placeholders that manifests ship with.
func (f field) isEmpty() bool {
	bundle, _ := base64.StdEncoding.DecodeString(node.Text(f.in, f.path...))
	_, err := mint.ParseCerts(bundle)
	return err != nil
}

func isNamed(g *spec.Generator, ca spec.Ref) bool {
	return g.Kind == naming.Secret && g.Name == ca.Name && (ca.Namespace == "" || ca.Namespace == input.Effective(g.Namespace))
}

// declaring returns the namespaces of the generators that a reference may mean.
func declaring(ca spec.Ref, all []*input.Generator) (namespaces []string) {
	for _, g := range all {
		if isNamed(g.Generator, ca) {
			namespaces = append(namespaces, input.Effective(g.Namespace))
		}
	}
	return sorted.Set(namespaces)
}

// isDeclaredApart reports whether the CA belongs to a config that the host gives a run of its own.
func isDeclaredApart(ca spec.Ref, in *input.Input) bool {
	return in.Host.RunsConfigsApart && slices.ContainsFunc(in.Resources, func(res *input.Resource) bool {
		return res.Role == input.RoleConfig && len(generatorsNamed(ca, res.Doc)) > 0
	})
}

// generatorsNamed returns those that a reference may mean in the config of another run.
func generatorsNamed(ca spec.Ref, doc *yaml.Node) []*spec.Generator {
	config := spec.Decode(doc, report.Place{}, &report.Log{}) // its own run reports its problems
	if config == nil {
		return nil
	}
	return input.Filter(config.Generators, func(g *spec.Generator) bool { return isNamed(g, ca) })
}

// Fill writes each bundle into its resource.
func Fill(targets []*Target) {
	for _, t := range targets {
		if t.Bundle == nil {
			continue
		}
		for _, f := range t.fields {
			node.SetText(f.in, base64.StdEncoding.EncodeToString(t.Bundle), f.path...)
		}
		t.res.SetAnnotation(naming.AnnotationInjectedCA, t.res.Annotation(naming.AnnotationInjectCA))
	}
}
