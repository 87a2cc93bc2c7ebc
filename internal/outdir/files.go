// Package outdir writes a render as a folder to commit: a file for each object,
// and a kustomization that lists them.
//
// Each file begins with a comment that holds its own name. That is how a later
// render knows what it may replace or remove, with no list that could be lost
// or conflict in a merge. A copy under another name is the user's.
package outdir

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/sops"
)

const kustomizationFile = "kustomization.yaml"

type file struct {
	name    string
	content []byte
}

// mark is the first line of a file. Folders hold it, so it never changes.
func mark(name string) string {
	return "# Written by mintage as " + name + ". The next render replaces or removes it."
}

// filesOf returns the files of items in their order, and then the kustomization.
func filesOf(items []*yaml.RNode) ([]file, error) {
	if len(items) == 0 {
		return nil, errors.New("the render has no objects, and an empty folder would have Flux or Argo CD delete everything; check the input")
	}
	if err := checkSealed(items); err != nil {
		return nil, err
	}
	var files []file
	list := mark(kustomizationFile) + "\napiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n"
	kustomization, count := bytes.NewBufferString(list), map[string]int{}
	for _, item := range items {
		if item.GetName() == "" {
			return nil, fmt.Errorf("a %s has no metadata.name, and kustomize would refuse the whole folder of --output-dir; "+
				"give it a name in place of generateName", item.GetKind())
		}
		stem := stemOf(item.YNode())
		if count[stem]++; count[stem] > 1 {
			stem += "__" + strconv.Itoa(count[stem])
		}
		name := stem + ".yaml"
		content := bytes.NewBufferString(mark(name) + "\n")
		if err := manifest.Print(content, []*yaml.RNode{item}); err != nil {
			return nil, err
		}
		files = append(files, file{name, content.Bytes()})
		fmt.Fprintf(kustomization, "  - %s\n", name)
	}
	return append(files, file{kustomizationFile, kustomization.Bytes()}), nil
}

var unsafeInNames = regexp.MustCompile(`[^a-z0-9.-]+`)

// stemOf leaves out an object's suffix, so that a new generation is a change to
// one file, which is easy to review.
func stemOf(doc *yaml.Node) string {
	const longest = 200
	name := node.Text(doc, "metadata", "name")
	if hash := node.Text(doc, "metadata", "annotations", naming.AnnotationHash); hash != "" {
		name = strings.TrimSuffix(name, "-"+hash)
	}
	var parts []string
	for _, part := range []string{node.Text(doc, "kind"), name, node.Text(doc, "metadata", "namespace")} {
		if part = unsafeInNames.ReplaceAllString(strings.ToLower(part), "-"); part != "" || len(parts) < 2 {
			parts = append(parts, part)
		}
	}
	stem := strings.Join(parts, "_")
	if len(stem) > longest {
		return stem[:longest] + "_" + naming.Suffix([]byte(stem))
	}
	return stem
}

// checkSealed refuses Secrets that are not safe to commit, or would not open.
func checkSealed(items []*yaml.RNode) error {
	var errs []error
	macs := map[string]bool{}
	for _, item := range items {
		doc := item.YNode()
		object := report.Resource{Kind: item.GetKind(), Name: item.GetName(), Namespace: item.GetNamespace()}
		object.Name, _ = strings.CutSuffix(object.Name, "-"+node.Text(doc, "metadata", "annotations", naming.AnnotationHash))
		mac := node.Text(doc, "sops", "mac")
		switch {
		case item.GetApiVersion() == "v1" && object.Kind == naming.Secret && hasPlainValue(doc, mac != ""):
			errs = append(errs, fmt.Errorf("%s is not sealed, and the folder of --output-dir is made to be committed; "+
				"add seal to the config that makes it, or encrypt its manifest with sops", object))
		case macs[mac]:
			errs = append(errs, fmt.Errorf("%s was encrypted in one SOPS file with other objects, and would not open in a file of its own; "+
				"encrypt each object in its own file", object))
		case mac != "":
			macs[mac] = true
		}
	}
	return errors.Join(errs...)
}

func hasPlainValue(secret *yaml.Node, hasMetadata bool) bool {
	for _, field := range []string{"data", "stringData"} {
		for _, value := range node.Fields(node.Get(secret, field)) {
			if !hasMetadata || value.Kind != yaml.ScalarNode || node.Text(value) != "" && !sops.IsCiphertext(value.Value) {
				return true
			}
		}
	}
	return false
}
