package relay

import (
	"crypto/tls"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/homebase/homebase/internal/fault"
)

// rereadAfter is how soon a renewed certificate is used.
const rereadAfter = time.Second

type certificateFiles struct {
	certificate, key string

	mu      sync.Mutex
	current *tls.Certificate
	readAt  time.Time
}

// withTLS adds TLS to a listener, unless no file is named.
func withTLS(listener net.Listener, certificate, key string) (net.Listener, error) {
	if certificate == "" && key == "" {
		return listener, nil
	}
	files := &certificateFiles{certificate: certificate, key: key}
	if err := files.read(); err != nil {
		return nil, fault.Invalid.New("The certificate and its key cannot be used: %v.", err)
	}
	return tls.NewListener(listener, &tls.Config{GetCertificate: files.get, NextProtos: []string{"http/1.1"}}), nil
}

func (f *certificateFiles) read() error {
	f.readAt = time.Now()
	pair, err := tls.LoadX509KeyPair(f.certificate, f.key)
	if err == nil {
		f.current = &pair
	}
	return err
}

func (f *certificateFiles) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.readAt) > rereadAfter {
		// A renewal writes two files, and the old pair serves until both are there.
		if err := f.read(); err != nil {
			slog.Warn("keeping the previous certificate", "error", err)
		}
	}
	return f.current, nil
}
