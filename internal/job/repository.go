package job

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/vault/address"
)

// Launch is the arguments and variables with which a repository has a host start
// Mintage. The process gets them just as it gets the user's own.
type Launch []string

// LaunchIn returns what a Kptfile's steps say, or a config's function annotation.
func LaunchIn(item *yaml.RNode) (words Launch) {
	if item.IsNilOrEmpty() {
		return nil
	}
	if doc := item.YNode(); node.Text(doc, "kind") == "Kptfile" {
		unquote := strings.NewReplacer(`"`, "", "'", "", `\`, "")
		for _, step := range slices.Concat(node.Items(doc, "pipeline", "mutators"), node.Items(doc, "pipeline", "validators")) {
			words = append(words, strings.Fields(unquote.Replace(node.Text(step, "exec")))...)
		}
		return words
	}
	function, _ := runtimeutil.GetFunctionSpec(item) // no host runs one that is malformed
	if function == nil {
		return nil
	}
	return slices.Concat(function.Exec.Args, function.Exec.Env, function.Container.Env)
}

// Vaults returns the stores in Vault that it names.
func (l Launch) Vaults() (names []string) {
	for _, word := range l {
		if _, value, _ := strings.Cut(word, "="); address.IsStore(word) {
			names = append(names, word)
		} else if address.IsStore(value) {
			names = append(names, value)
		}
	}
	return names
}

// Disown marks the flags and variables that come from a launch as the repository's,
// so that they can't decide what the user's Vault token is used for.
func (j *Job) Disown(l Launch) {
	for _, word := range l {
		name, value, _ := strings.Cut(word, "=")
		if value == "" || j.Sys.Getenv(name) != value {
			continue
		}
		j.Sys.Foreign = append(slices.Clip(j.Sys.Foreign), name)
		if (name == "MINTAGE_STORE" || name == "PATH_SECRETS") && address.IsStore(value) {
			j.LaunchVault, j.Sys.Environ = value, append(slices.Clip(j.Sys.Environ), name+"=")
		}
	}
	if slices.Contains(l.Vaults(), j.Store) {
		j.LaunchVault, j.Store = j.Store, ""
	}
}
