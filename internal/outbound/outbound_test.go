package outbound_test

import (
	"testing"

	"github.com/homebase/homebase/internal/outbound"
	"github.com/homebase/homebase/test/expect"
)

// This only calls the check. It connects to nothing.
func TestCheckAddress(t *testing.T) {
	for address, public := range map[string]bool{
		"127.0.0.2:80": false, "0.0.0.0:80": false, "10.0.0.1:80": false, "172.16.0.1:80": false, "192.168.0.1:80": false,
		"169.254.0.1:80": false, "100.64.0.1:80": false, "[::1]:80": false, "[::ffff:127.0.0.1]:80": false, "[fd00::1]:80": false,
		"[fe80::1]:80": false, "1.2.3.4:8080": true, "[2600::1]:443": true,
	} {
		network := map[bool]string{false: "tcp4", true: "tcp6"}[address[0] == '[']
		expect.Equal(t, address, outbound.CheckAddress(network, address) == nil, public)
	}
}
