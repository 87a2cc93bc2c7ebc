package spec

// Pin is a key of the input's Secret whose value the store keeps, because whatever
// makes that Secret draws another at every render.
type Pin struct{ Entry }

func (p *Pin) Footprint() Footprint { return p.stored() }

func pin() shape[Pin] {
	return within(listedKey(), func(p *Pin) *Entry { return &p.Entry })
}

func (g *Generator) checkPins(d *decoder) {
	if len(g.Pin) > 0 && g.Behavior != BehaviorMerge {
		d.errorAt(g.At.Child("pin"), "pin keeps values of a Secret that is already in the input, such as a chart's; add behavior: merge")
	}
}
