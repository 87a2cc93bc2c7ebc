package sops

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/sorted"
)

// field is one value of a file's metadata. Its path is spelled as in sops's flat
// formats: kms__list_0__map_arn.
type field struct{ path, value string }

func flatField(line string) field {
	path, value, _ := strings.Cut(line, "=")
	return field{strings.TrimSpace(path), strings.TrimSpace(value)}
}

func appendFields(fields []field, path string, n *yaml.Node) []field {
	switch {
	case n.Kind == yaml.SequenceNode:
		for i, item := range n.Content {
			fields = appendFields(fields, path+"__list_"+strconv.Itoa(i), item)
		}
	case len(n.Content) > 0:
		for pair := range slices.Chunk(n.Content, 2) {
			fields = appendFields(fields, strings.TrimPrefix(path+"__map_"+pair[0].Value, "__map_"), pair[1])
		}
	case !node.IsNull(n):
		fields = append(fields, field{path, n.Value})
	}
	return fields
}

func (f *File) hasMAC() bool {
	return slices.ContainsFunc(f.metadata, func(m field) bool { return m.path == "mac" && IsCiphertext(m.value) })
}

// pathParts divides a path into the key that it describes, that key's service,
// and the rest.
var pathParts = regexp.MustCompile(`(?s)^((?:key_groups__list_\d+__map_)?(.*?)(?:__list_\d+)?)(?:__map_(.*))?$`)

// local are the metadata that make sops contact nothing. Whatever else there is
// counts as a key service, so one that a later sops adds needs approval too.
//
// An age recipient may name a plugin. To open a file, sops runs only the plugins
// of the user's own identities.
var local = []string{
	"age", "pgp", "mac", "mac_only_encrypted", "lastmodified", "version", "shamir_threshold",
	"encrypted_regex", "encrypted_suffix", "encrypted_comment_regex",
	"unencrypted_regex", "unencrypted_suffix", "unencrypted_comment_regex",
}

// Needs returns the keys beyond age and PGP that the file names. Each covers all
// that says where sops would turn, and stays the same when the file is edited.
func (f *File) Needs() []allow.Need {
	services, settings := map[string]string{}, map[string][]string{}
	for _, m := range f.metadata {
		parts := pathParts.FindStringSubmatch(m.path)
		key, service, setting := parts[1], parts[2], parts[3]
		if slices.Contains(local, service) {
			continue
		}
		services[key] = service
		if setting != "enc" && setting != "created_at" && m.value != "" {
			settings[key] = append(settings[key], setting+"="+m.value)
		}
	}
	var described []string
	for key, service := range services {
		words := append([]string{service}, sorted.Set(settings[key])...)
		for i, word := range words {
			if strings.ContainsAny(word, " \"\n") {
				words[i] = strconv.Quote(word)
			}
		}
		described = append(described, strings.Join(words, " "))
	}
	var needs []allow.Need
	for _, description := range sorted.Set(described) {
		needs = append(needs, allow.Need{Kind: allow.KeyService, Text: description, About: "the key service of a SOPS file"})
	}
	return needs
}

// AgeRecipients returns the age and SSH public keys that the file is encrypted to.
func (f *File) AgeRecipients() []string {
	var recipients []string
	for _, m := range f.metadata {
		if parts := pathParts.FindStringSubmatch(m.path); parts[2] == "age" && parts[3] == "recipient" {
			recipients = append(recipients, strings.TrimSpace(m.value))
		}
	}
	return sorted.Set(recipients)
}

// NeedsSeveralKeys reports whether the file has key groups, so that one recipient
// alone may not open it.
func (f *File) NeedsSeveralKeys() bool {
	return slices.ContainsFunc(f.metadata, func(m field) bool { return strings.HasPrefix(m.path, "key_groups__list_1") })
}

// HasOtherKeys reports whether a PGP key or a key service opens the file too.
func (f *File) HasOtherKeys() bool {
	return len(f.Needs()) > 0 || slices.ContainsFunc(f.metadata, func(m field) bool { return pathParts.FindStringSubmatch(m.path)[2] == "pgp" })
}
