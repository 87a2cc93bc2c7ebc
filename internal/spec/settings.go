package spec

import (
	"cmp"
	"errors"
	"strings"

	"mintage.dev/mintage/internal/keys"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/refs"
)

func settingsFields() []field[Settings] {
	return []field[Settings]{
		optional("annotateProvenance", pointer(boolean()), func(s *Settings) **bool { return &s.AnnotateProvenance },
			"With false, Mintage writes none of the annotations that record which resource uses which generated object. The default is true."),
		optional("retainProvenance", pointer(boolean()), func(s *Settings) **bool { return &s.RetainProvenance },
			`With true, the annotations that record who uses what are kept even when they are out of date. By
default a run removes those, so that files in Git don't grow.`),
		optional("references", listOf(reference()), func(s *Settings) *[]Reference { return &s.References },
			`A list of further fields that hold the name of a ConfigMap or Secret, and that Mintage is to
rewrite. 'mintage references' suggests rows for an operator.`),
		optional("hashing", oneOf(HashingSelf, HashingHost), func(s *Settings) *string { return &s.Hashing },
			`Who adds the hash suffix to names: 'self' for Mintage, or 'host' for kustomize. By default kustomize
adds it when it runs Mintage as a generator, and Mintage adds it everywhere else.`),
		optional("store", storeKind(), func(s *Settings) *string { return &s.Store },
			`Where minted values are kept. The default is 'folder'. 'package' keeps them in a Store resource of
the package. 'vault://MOUNT/PATH' keeps them in Vault or OpenBao, once 'mintage allow' has approved
that path.`),
		optional("storeId", text(notEmpty), func(s *Settings) *string { return &s.StoreID },
			`The id that 'mintage store init' printed. A run against any other store fails, even if it needs no
value. So a fresh clone, a CI checkout or another environment's store never mints a second set of
passwords.`),
		optional("createStore", boolean(), func(s *Settings) *bool { return &s.CreateStore },
			`With true, a run creates the store if there is none at the default location. Use it only for demos
and throw-away clusters, because a lost store then gives new passwords and no error.`),
		optional("frozen", boolean(), func(s *Settings) *bool { return &s.Frozen },
			`With true, a render mints nothing, and fails with a list of the values that the store lacks.
'mintage mint' still mints them, after it has shown its plan.`),
		optional("recipients", recipients(), func(s *Settings) *[]string { return &s.Recipients },
			`With 'store: package', the age, plugin or SSH public keys that the store is encrypted to. Without
them, every run warns that the store's file holds secrets, and once you add them the next run in
place encrypts it. After any other change of the list, runs fail until you run 'mintage store rekey'
with the new list.`),
		optional("seal", pointer(sealShape()), func(s *Settings) **Seal { return &s.Seal },
			"Encrypts this config's Secrets, as SOPS documents or as SealedSecrets, so that the output is safe to commit."),
	}
}

func reference() shape[Reference] {
	return objectOf(
		optional("group", orBlank(text(checkGroup)), func(r *Reference) *string { return &r.Group },
			"The API group of the resource, without a version. Leave it out for the core group."),
		required("kind", text(notEmpty), func(r *Reference) *string { return &r.Kind }, "The kind of the resource."),
		required("path", text(refs.CheckPath), func(r *Reference) *string { return &r.Path },
			"The field that holds the name, such as 'spec.sources[].config'. In a path, '[]' is every item of a list, and '[\"a.b\"]' is a key with dots."),
		required("target", oneOf(KindConfigMap, KindSecret), func(r *Reference) *string { return &r.Target },
			"The kind of object that the field names: 'ConfigMap' or 'Secret'."),
	).then(func(v value, r *Reference) { r.At = v.at }).named("reference")
}

func checkGroup(group string) error {
	if naming.CheckName(group) != nil {
		return errors.New("not an API group; write the part of apiVersion before the slash, such as example.com")
	}
	return nil
}

func recipients() shape[[]string] { return setOf(text(keys.CheckRecipient)) }

func sealShape() shape[Seal] {
	return objectOf(
		optional("format", oneOf(FormatSOPS, FormatSealedSecrets), func(s *Seal) *string { return &s.Format },
			"With 'sops' (the default), Mintage writes SOPS documents, which sops and Flux open. With 'sealed-secrets', it writes SealedSecrets."),
		optional("recipients", recipients(), func(s *Seal) *[]string { return &s.Recipients },
			"For sops, the age, plugin or SSH public keys that can open the Secrets."),
		optional("cert", text(checkCert), func(s *Seal) *string { return &s.Cert },
			"For sealed-secrets, the file that holds what 'kubeseal --fetch-cert' prints, relative to the config. It may also be that text itself."),
		optional("scope", oneOf(ScopeStrict, ScopeNamespaceWide, ScopeClusterWide), func(s *Seal) *string { return &s.Scope },
			`For sealed-secrets, what the values are tied to. 'strict' (the default) ties them to the name and
the namespace, 'namespace-wide' to the namespace, and 'cluster-wide' to neither.`),
	).then(func(v value, s *Seal) {
		s.At, s.Format = v.at, cmp.Or(s.Format, FormatSOPS)
		switch isSOPS := s.Format == FormatSOPS; {
		case isSOPS && s.Cert+s.Scope != "":
			v.peek("format").errorf("cert and scope are for SealedSecrets; add format: sealed-secrets, or remove them")
		case isSOPS && len(s.Recipients) == 0:
			v.peek("recipients").errorf("there is no recipient; list at least one age or SSH public key")
		case isSOPS:
		case len(s.Recipients) > 0:
			v.peek("recipients").errorf("a SealedSecret is sealed to cert, and has no recipients; remove them")
		case s.Cert == "":
			v.peek("cert").errorf(`the certificate is missing; save what "kubeseal --fetch-cert" prints, and name that file`)
		default:
			s.Scope = cmp.Or(s.Scope, ScopeStrict)
		}
	})
}

func checkCert(cert string) error {
	if strings.Contains(cert, "://") {
		return errors.New("a certificate is not fetched from an address; save it in a file, and name that")
	}
	return notEmpty(cert)
}
