package rpc

import "net"

// unconfined never holds, since macOS has no public way to ask about another
// process's sandbox.
func unconfined(net.Conn) bool { return false }
