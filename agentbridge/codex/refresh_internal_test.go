package codex

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

func tokenExpiring(at time.Time) string {
	return "e30." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp": %d}`, at.Unix())) + ".signature"
}

func TestAServerIsNotKilledWhileItRefreshesItsSignIn(t *testing.T) {
	p, profiles := realPool(t, 10*time.Millisecond)
	const slowRefresh = 4 * time.Second
	asked := make(chan struct{})
	announce := sync.OnceFunc(func() { close(asked) })
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		announce()
		time.Sleep(slowRefresh)
		fmt.Fprintf(w, `{"access_token": %q, "refresh_token": "renewed"}`, tokenExpiring(time.Now().Add(time.Hour)))
	}))
	defer issuer.Close()
	t.Setenv("CODEX_REFRESH_TOKEN_URL_OVERRIDE", issuer.URL)
	signIn, expired := filepath.Join(profiles[0], "auth.json"), tokenExpiring(time.Unix(1, 0))
	expect.NoError(t, rig.WriteFile(signIn, fmt.Sprintf(
		`{"tokens": {"id_token": %q, "access_token": %[1]q, "refresh_token": "spent", "account_id": "a"}, "last_refresh": "2020-01-01T00:00:00Z"}`, expired)))

	target := &pb.AgentTarget{ProfileDirectory: profiles[0]}
	var first *server
	expect.NoError(t, p.use(t.Context(), target, func(s *server) error {
		first = s
		const refresh = method[map[string]bool, none](accountRead)
		go func() { _ = refresh.do(context.Background(), s, map[string]bool{"refreshToken": true}) }()
		<-asked
		return nil
	}))
	expect.Eventually(t, "the idle server to be dismissed", func() bool { return len(p.all()) == 0 })

	expect.NoError(t, p.use(t.Context(), target, func(*server) error {
		expect.Equal(t, "the next server waited for it", first.process.Exited(), true)
		saved, err := os.ReadFile(signIn)
		expect.Contains(t, "the sign-in", string(saved), "renewed")
		return err
	}))
}
