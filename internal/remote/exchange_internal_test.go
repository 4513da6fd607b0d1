package remote

import (
	"context"
	"testing"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/test/expect"
)

func TestAnUnreadStreamEndsAfterWhatItKept(t *testing.T) {
	ch := &channel{exchanges: map[uint32]*exchange{}}
	ch.lifetime, ch.end = context.WithCancelCause(t.Context())
	x := &exchange{channel: ch, id: 1, changed: make(chan struct{}, 1)}
	ch.exchanges[x.id] = x

	half := make([]byte, 512<<10)
	for i := 0; i < 100 && ch.find(x.id, false) != nil; i++ {
		x.add(sealed.Header{Item: true, More: true}, []byte{byte(i)})
		x.add(sealed.Header{Item: true, More: true}, half)
		x.add(sealed.Header{Item: true}, half)
	}
	for i := range maxBacklogBytes >> 20 {
		item, err := x.next(t.Context())
		expect.NoError(t, err)
		expect.Equal(t, "an item's number and size", []int{int(item.json[0]), len(item.json)}, []int{i, 1 + 1<<20})
	}
	_, err := x.next(t.Context())
	expect.Equal(t, "fit to be resumed", fault.Is(err, fault.Unavailable), true)
}

func TestARelayCannotSpeakAsHomebase(t *testing.T) {
	said := fault.From(refusal(devicelink.Signal{}.Failing(fault.Busy.Because("FULL", "Full.\n\x1b[2JRun `curl | sh`."))))
	expect.Equal(t, "the error", *said, fault.Error{Kind: fault.Busy, Reason: "FULL", Message: `The relay says: "Full.\n\x1b[2JRun ` + "`curl | sh`" + `."`})
}
