package cluster

import (
	"time"

	"github.com/homebase/homebase/internal/devicelink"
)

// A Presence says that a desktop is connected, to which node and by which link.
type Presence struct{ Desktop, Node, Link devicelink.ID }

// A Sighting is what is known of a desktop's node. It is zero if there is none.
type Sighting struct {
	Node  devicelink.ID
	Alive bool
	// At is when the node last gave a sign of life.
	At time.Time
}
