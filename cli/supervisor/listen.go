package supervisor

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
)

// DefaultAddress is where the gateway listens unless that is taken.
const DefaultAddress = "127.0.0.1:7417"

// listenSocket needs the folder's lock held, which is what makes any socket that
// is already there a stale one.
func listenSocket(path string) (*net.UnixListener, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("remove a stale socket: %w", err)
	}
	return net.ListenUnix("unix", &net.UnixAddr{Name: path})
}
