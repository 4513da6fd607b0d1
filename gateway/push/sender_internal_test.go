package push

import (
	"context"
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
)

func TestANoticeOutlastsALongOutage(t *testing.T) {
	var (
		reachable atomic.Bool
		taken     atomic.Int32
	)
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !reachable.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		taken.Add(1)
	}))
	defer endpoint.Close()

	synctest.Test(t, func(t *testing.T) {
		db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "gateway.db"), os.DirFS(".."))
		expect.NoError(t, err)
		defer db.Close()
		key, err := ecdh.P256().GenerateKey(rand.Reader)
		expect.NoError(t, err)
		service, encode := New(db, nil, "era"), base64.RawURLEncoding.EncodeToString
		_, err = service.Subscribe(t.Context(), &pb.SubscribeRequest{
			Endpoint: endpoint.URL, P256Dh: encode(key.PublicKey().Bytes()), Auth: encode(make([]byte, authSecretBytes)), AllowPrivateAddress: true,
		})
		expect.NoError(t, err)
		to, err := service.store.find(t.Context(), "", endpoint.URL)
		expect.NoError(t, err)

		current := &noticeSet{bySession: map[string][]notice{"s": {{id: "request", subject: "s", sessionID: "s"}}}}
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		running.Go(func() { (&sender{service: service, current: current, subscriptionID: to.id}).run(ctx) })

		time.Sleep(time.Hour)
		reachable.Store(true)
		time.Sleep(2 * time.Minute)
		expect.Equal(t, "notices soon after the outage", taken.Load(), 1)
		time.Sleep(time.Hour)
		expect.Equal(t, "notices in all", taken.Load(), 1)
	})
}
