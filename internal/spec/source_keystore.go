package spec

// Keystore is a PKCS#12 file. Exactly one of Cert and Trust is set.
type Keystore struct {
	Entry
	Cert     *Ref      `json:"cert,omitempty"`
	Trust    []Ref     `json:"trust,omitempty"`
	Password SecretRef `json:"password"`
}

func (k *Keystore) Footprint() Footprint {
	inputs := append(certsOf(k.Trust), k.Password.input())
	if k.Cert != nil {
		inputs = append(inputs, Input{k.Cert, TLSCertKey}, Input{k.Cert, TLSKeyKey})
	}
	return k.unstored().following(inputs...).computed()
}

const keystoreDoc = `PKCS#12 files, as Java reads them. Write 'KEY: {cert, password}' for a key store, or 'KEY: {trust,
password}' for a trust store. A file is not stored, and has the same bytes for as long as its inputs
do.`

func keystore() shape[Keystore] {
	return objectOf(
		optional("cert", pointer(caRef()), func(k *Keystore) **Ref { return &k.Cert },
			"The Secret whose tls.key and tls.crt a key store holds, as 'name' or 'name/namespace'. Java gives the entry the alias 1."),
		optional("trust", caRefs(), func(k *Keystore) *[]Ref { return &k.Trust },
			"The CAs that a trust store holds, each as 'name' or 'name/namespace'."),
		required("password", valueRef(), func(k *Keystore) *SecretRef { return &k.Password },
			"The file's password: a KEY of this Secret, or a value of another as secretRef names it. Java takes only printable ASCII."),
	).then(func(v value, k *Keystore) {
		if (k.Cert == nil) == (k.Trust == nil) {
			v.errorf("a file is a key store or a trust store; give exactly one of cert and trust")
		}
	}).named("keystore")
}
