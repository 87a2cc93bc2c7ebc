package spec

// CACert is the public certificate of a CA, or of several.
type CACert struct {
	Entry
	CA   Ref   `json:"ca"`
	More []Ref `json:"more,omitempty"`
}

func (c *CACert) Footprint() Footprint {
	f := c.unstored().computed()
	f.Reads = append([]Input{{&c.CA, CACertKey}}, certsOf(c.More)...)
	return f
}

func certsOf(cas []Ref) (inputs []Input) {
	for i := range cas {
		inputs = append(inputs, Input{&cas[i], CACertKey})
	}
	return inputs
}

func caCert() shape[CACert] {
	return converted(caRefs(), func(cas []Ref, c *CACert) {
		if len(cas) > 0 {
			c.CA, c.More = cas[0], append(c.More, cas[1:]...)
		}
	})
}

// caRefs is one CA, or a list of them.
func caRefs() shape[[]Ref] {
	list := setOf(caRef()).then(func(v value, cas *[]Ref) {
		if len(*cas) == 0 {
			v.errorf("the list is empty, so nothing would be trusted; name a CA")
		}
	})
	list.describe = func(defs definitions) *schema {
		return &schema{Type: []string{"array"}, Items: caRef().describe(defs), MinItems: 1}
	}
	return either(isList, list, within(caRef(), grow[Ref]))
}

// ParseRef reads name or name/namespace.
func ParseRef(s string) (r Ref, err error) {
	err = parseRef(s, &r)
	return r, err
}
