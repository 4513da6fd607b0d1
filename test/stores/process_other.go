//go:build !linux

package stores

import "syscall"

func attributes(syscall.Signal) *syscall.SysProcAttr { return new(syscall.SysProcAttr) }
