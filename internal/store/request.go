package store

// SourceSet is the Source of a value that the user gives.
const SourceSet = string(bySet)

// Request asks for "this value, or mint it with this function".
type Request struct {
	// IDs is one entry, or several that are only ever minted together, such as
	// a key and its certificate.
	IDs []ID
	// Source names the config's section, for "store list": passwd, cert…
	Source string
	// Token is the key's rotate token, or "".
	Token string
	// Inputs are the values that this one is composed from or signed by, as
	// the Tx returned them. When a command or a token has replaced one, this
	// value is minted again. One that is not from the store is Value{Bytes: b}.
	Inputs []Value
	// Recipe is whatever else decides the value and can't be read off it, such
	// as a pattern and its literals. It may hold secrets. It costs a second
	// decryption, so leave it nil where the value itself shows its length,
	// alphabet or hosts.
	Recipe []byte
	// Renew mints although there is a value, as a rotation does.
	Renew bool
	// ForInputs gives as the cause of Renew that the Inputs have other bytes.
	ForInputs bool
	// Remake is like Mint, but keeps the values of all IDs after the first, as when a
	// certificate is made for its old key. It is used if only the first is lost or retired.
	Remake func(kept [][]byte) ([][]byte, error)
	// AllowEmpty accepts an empty file as a value.
	AllowEmpty bool
	// Mint returns one new value for each of IDs. It is called at most once,
	// only in a Tx that may write, and its error is returned as it is. If it is
	// nil, as in a frozen run, a value to be minted is ErrMissing.
	Mint func() ([][]byte, error)
}

// Value is one value of an entry.
type Value struct {
	ID    ID
	Bytes []byte
	// Source is the Request's that made the value, "set" or "import", or ""
	// if it was found.
	Source string
	// Minted says that this Tx made the value.
	Minted bool
	// Edited says that no record vouches for the bytes: another program wrote
	// the file, or changed it.
	Edited bool
	// Outdated says that a token selected this value although a newer one
	// exists. The caller warns.
	Outdated bool
	// LatestToken is the token of the entry's newest value.
	LatestToken string
	// RecipeChanged and InputsChanged say that the value was made from another
	// Recipe, or from Inputs with other bytes. The value stays; the caller
	// warns. Both are false if the request has no Recipe or nothing is on record.
	RecipeChanged, InputsChanged bool
	// OtherInputs says that the request's Inputs have an entry that it was not made from.
	OtherInputs bool

	origin *origin // nil if the value is not from the store
}

// InputIDs returns the entries that the value was made from, as far as that is on record.
func (v Value) InputIDs() (ids []ID) {
	if v.origin != nil {
		for _, in := range v.origin.generation.Inputs {
			ids = append(ids, in.ID)
		}
	}
	return ids
}
