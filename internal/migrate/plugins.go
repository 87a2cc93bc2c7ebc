package migrate

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/joho/godotenv"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/dotenv"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/sops"
)

// pluginRun does what ksops or SopsSecretGenerator would do with a config, so that
// neither has to be installed.
type pluginRun struct {
	opener *opener
	// dir is the kustomization's folder, where the config's paths start.
	dir string
	// files are those that it has opened.
	files []opened
	// err is its first error, after which it opens nothing more.
	err error
}

func isPluginConfig(doc *yaml.Node) bool {
	switch node.Text(doc, "apiVersion") + " " + node.Text(doc, "kind") {
	case "viaduct.ai/v1 ksops", "goabout.com/v1beta1 SopsSecretGenerator", "goabout.com/v1beta1 SopsSecret":
		return true
	}
	return false
}

// generate returns the manifests that the plugin would print.
func (r *pluginRun) generate(ctx context.Context, config *yaml.Node) (docs []*yaml.Node) {
	if node.Text(config, "kind") != "ksops" {
		return []*yaml.Node{r.sopsSecret(ctx, config)}
	}
	for _, file := range node.Items(config, "files") {
		if f := r.open(ctx, file.Value); r.err == nil {
			own, err := f.manifests()
			r.failIn(f, err)
			docs = append(docs, own...)
		}
	}
	for _, from := range node.Items(config, "secretFrom") {
		docs = append(docs, r.secretFrom(ctx, from))
	}
	return docs
}

// secretFrom makes a Secret as ksops does.
func (r *pluginRun) secretFrom(ctx context.Context, from *yaml.Node) *yaml.Node {
	text, data := map[string]string{}, map[string]string{}
	for _, source := range node.Items(from, "files") {
		key, content := r.keyedFile(ctx, source.Value)
		text[key] = string(content)
	}
	for _, source := range node.Items(from, "binaryFiles") {
		key, content := r.keyedFile(ctx, source.Value)
		data[key] = base64.StdEncoding.EncodeToString(content)
	}
	for _, source := range node.Items(from, "envs") {
		f := r.open(ctx, source.Value)
		pairs, err := godotenv.UnmarshalBytes(f.plain) // ksops's reader, which expands $NAME
		if err != nil {
			r.failIn(f, errors.New("it is no .env file")) // the reader's words quote the line
		}
		for key, value := range pairs {
			text[key] = value
		}
	}
	doc := secretManifest(from)
	for field, values := range map[string]map[string]string{"stringData": text, "data": data} {
		if len(values) > 0 {
			node.Append(doc, field, node.FromStringMap(values))
		}
	}
	return doc
}

// sopsSecret makes a Secret as SopsSecretGenerator does.
func (r *pluginRun) sopsSecret(ctx context.Context, config *yaml.Node) *yaml.Node {
	data := map[string]string{}
	for _, source := range node.Items(config, "envs") {
		f := r.open(ctx, source.Value)
		if r.err != nil {
			break
		}
		pairs, err := dotenv.ParseRaw(string(f.plain))
		if f.Format != sops.Dotenv {
			pairs, err = sops.Pairs(f.plain)
		}
		r.failIn(f, err)
		for _, pair := range pairs {
			data[pair.Key] = base64.StdEncoding.EncodeToString([]byte(pair.Value))
		}
	}
	for _, source := range node.Items(config, "files") {
		key, content := r.keyedFile(ctx, source.Value)
		data[key] = base64.StdEncoding.EncodeToString(content)
	}

	doc := secretManifest(config)
	node.Append(doc, "data", node.FromStringMap(data))
	for _, own := range []string{"config.kubernetes.io/function", "config.kubernetes.io/local-config"} {
		node.Delete(doc, "metadata", "annotations", own)
	}
	if !node.IsTrue(config, "disableNameSuffixHash") {
		node.SetText(doc, "true", "metadata", "annotations", naming.AnnotationNeedsHash)
	}
	if behavior := node.Text(config, "behavior"); behavior != "" {
		node.SetText(doc, behavior, "metadata", "annotations", naming.AnnotationBehavior)
	}
	return doc
}

// secretManifest returns a Secret with the metadata and the type that a config gives.
func secretManifest(config *yaml.Node) *yaml.Node {
	doc, metadata := node.FromStringMap(map[string]string{"apiVersion": "v1", "kind": naming.Secret}), node.Mapping()
	for _, field := range []string{"name", "namespace", "labels", "annotations"} {
		if value := node.Get(config, "metadata", field); value != nil {
			node.Append(metadata, field, node.Copy(value))
		}
	}
	node.Append(doc, "metadata", metadata)
	setText(doc, "type", node.Text(config, "type"))
	return doc
}

// keyedFile opens a source that is written KEY=PATH or PATH.
func (r *pluginRun) keyedFile(ctx context.Context, source string) (key string, content []byte) {
	key, path, ok := strings.Cut(source, "=")
	if !ok {
		key, path = filepath.Base(source), source
	}
	return key, r.open(ctx, path).plain
}

func (r *pluginRun) open(ctx context.Context, path string) (f opened) {
	if r.err == nil {
		f, r.err = r.opener.open(ctx, filepath.Join(r.dir, path))
		r.files = append(r.files, f)
	}
	return f
}

func (r *pluginRun) failIn(f opened, err error) {
	if r.err == nil && err != nil {
		r.err = fmt.Errorf("%s: %w", r.opener.name(f.path), err)
	}
}
