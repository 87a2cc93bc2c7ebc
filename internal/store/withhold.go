package store

// Withhold moves the values that a run has used between a Secret's fields in Vault
// and the private path, where their config has begun or ceased to omit them. A
// frozen run moves none, and warns of those that others can still read.
func (tx *Tx) Withhold(ids []ID, frozen bool) {
	for _, id := range ids {
		e := tx.entries.loaded[valueFile(id)]
		switch {
		case e == nil || e.Value == nil || e.hidden != nil || e.Private == e.isPrivate():
		case frozen && !e.Private:
			tx.vol.warnf("the Secret doesn't hold %s, but whoever reads the Secret's fields in %s still can; move it with %s", e.ID, tx.vol, tx.Hints().Mint())
		case !frozen && tx.mayWrite(e.String()) == nil:
			move := Change{e.ID, ActionWithhold, CauseConfig}
			if e.Private {
				move.Action = ActionPublish
			}
			tx.moves = append(tx.moves, move)
			e.noteEdit()
			e.place(e.Value, e.content)
		}
	}
}
