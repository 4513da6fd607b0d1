package stores

import "syscall"

// attributes end a server along with a test that panics or times out.
func attributes(stop syscall.Signal) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: stop}
}
