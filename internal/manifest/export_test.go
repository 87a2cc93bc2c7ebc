package manifest

// AwaitSignal returns once a signal is being held back.
func (cs *Changes) AwaitSignal() { cs.signals <- <-cs.signals }
