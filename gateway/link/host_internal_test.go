package link

import (
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestAHostedRelayKeepsItsAddress(t *testing.T) {
	own := &settings{hostedAddress: "127.0.0.1:7500"}
	for _, wanted := range []string{"", "127.0.0.1:0", own.hostedAddress} {
		address, err := hostedAddress(own, wanted)
		expect.NoError(t, err)
		expect.Equal(t, "the address for "+wanted, address, own.hostedAddress)
	}
}
