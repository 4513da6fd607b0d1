package broadcast

// A Signal is a Hub for one thing. The zero value is ready for use.
type Signal struct{ hub Hub[struct{}] }

// Next returns a channel that closes at the next change. Call it before looking at
// the state.
func (s *Signal) Next() <-chan struct{} { return s.hub.Next(struct{}{}) }

// Notify tells of a change.
func (s *Signal) Notify() { s.hub.Notify(struct{}{}) }
