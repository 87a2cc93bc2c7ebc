package spec

// Pin is a key of the input's Secret whose value the store keeps, because whatever
// makes that Secret draws another at every render.
type Pin struct{ Entry }

func (p *Pin) Footprint() Footprint { return p.stored().renewed(ByChart) }

const pinDoc = `A list of keys whose values a Helm chart draws at random on every render. The store keeps each
value, and every run puts it back into the chart's Secret. The generator needs that Secret's name,
and 'behavior: merge'.

Only 'mintage store import', or 'mintage mint' without '--due', stores the first value. A rotation
takes the next value that the chart draws, and fails if that is the same as before.

In pod templates that use the Secret, the chart's 'checksum/' annotations would change on every
render too. Mintage replaces them with hashes of all the ConfigMaps and Secrets that those Pods use.`

func pin() shape[Pin] {
	return within(listedKey(), func(p *Pin) *Entry { return &p.Entry })
}

func (g *Generator) checkPins(d *decoder) {
	if len(g.Pin) > 0 && g.Behavior != BehaviorMerge {
		d.errorAt(g.At.Child("pin"), "pin keeps values of a Secret that is already in the input, such as a chart's; add behavior: merge")
	}
}
