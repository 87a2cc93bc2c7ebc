package spec

import "cmp"

// Random is random bytes in an encoding, or a UUID.
type Random struct {
	Entry
	Count    int    `json:"count,omitempty"` // 0 for a UUID
	Encoding string `json:"encoding,omitempty"`
}

func (r *Random) Footprint() Footprint { return r.stored().renewed(ByMinting) }

// The values of Random.Encoding, besides those of Bytes.Encoding.
const (
	Raw  = "raw"
	UUID = "uuid"
)

const randomDoc = `Random bytes or UUIDs, minted once and stored. After 'KEY:', write a count of bytes, an encoding,
'uuid', or a mapping.`

func random() shape[Random] {
	const defaultCount = 32
	count := within(number("a count of bytes", 1, maxRandomBytes), func(r *Random) *int { return &r.Count })
	encoding := within(orBlank(oneOf(Base64, Base64URL, Base64Unpadded, Base64URLUnpadded, Hex, Raw, UUID)),
		func(r *Random) *string { return &r.Encoding })
	isCount := func(v value) bool {
		return v.isNumber() || v.arguments != nil && v.node.Value != "" && ClassOf(rune(v.node.Value[0])) == Digit
	}
	return either(isScalar, either(isCount, count, encoding), objectOf(
		optional("bytes", count, whole[Random], "How many random bytes there are, before they are encoded. The default is 32."),
		optional("encoding", encoding, whole[Random],
			"How the bytes are written: base64 (the default), base64url, base64-unpadded, base64url-unpadded, hex or raw. With uuid, the value is a version 4 UUID."),
	)).then(func(v value, r *Random) {
		if r.Encoding != UUID {
			r.Count, r.Encoding = cmp.Or(r.Count, defaultCount), cmp.Or(r.Encoding, Base64)
		} else if r.Count != 0 {
			v.peek("bytes").errorf("a UUID always has the same size; remove bytes")
		}
	}).named("random")
}
