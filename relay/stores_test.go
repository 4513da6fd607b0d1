package relay_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/relay"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/stores"
)

func (s *site) awaitHealth(want int) {
	expect.Eventually(s, "the health "+strconv.Itoa(want), func() bool {
		home, _ := s.get(s.home.url + "/healthz")
		away, _ := s.get(s.away.url + "/healthz")
		return home == want && away == want
	})
}

func testPostgresRestarts(s *site, postgres *stores.Server) {
	s.start()
	desktop, device, channel := s.pair()
	postgres.Stop()
	s.awaitHealth(http.StatusServiceUnavailable)
	device.call(desktop, channel, 1)
	expect.Equal(s, "a hello meanwhile", s.refused(device.pass, ""), "RELAY_UNREACHABLE")
	postgres.Start()
	s.awaitHealth(http.StatusOK)
	expect.Eventually(s, "a hello to be taken", func() bool { return s.refused(device.pass, "") == "" })
}

func testNewerSchemaIsRefused(t *testing.T, storage relay.Storage) {
	conn, err := pgconn.Connect(t.Context(), storage.Postgres)
	expect.NoError(t, err)
	defer conn.Close(t.Context())
	expect.NoError(t, conn.Exec(t.Context(), `INSERT INTO migrations VALUES ('newer')`).Close())
	_, err = storage.Open(t.Context())
	expect.NoError(t, conn.Exec(t.Context(), `DELETE FROM migrations WHERE name = 'newer'`).Close())
	expect.Equal(t, "reason", expect.Reason(nil, err), "DATABASE_TOO_NEW")
}

// Released versions recorded each script by its name.
func testReleasedVersionTableIsKept(t *testing.T, storage relay.Storage) {
	conn, err := pgconn.Connect(t.Context(), storage.Postgres)
	expect.NoError(t, err)
	defer conn.Close(t.Context())
	const released = "migrations/00001_accounts.sql"
	expect.NoError(t, conn.Exec(t.Context(), `UPDATE migrations SET name = '`+released+`' WHERE name = '1'`).Close())
	rows, err := storage.Open(t.Context())
	expect.NoError(t, err)
	expect.NoError(t, rows.Close())
	results, err := conn.Exec(t.Context(), `SELECT name FROM migrations WHERE name IN ('1', '`+released+`')`).ReadAll()
	expect.NoError(t, err)
	expect.Equal(t, "the first script's rows", results[0].Rows, [][][]byte{{[]byte(released)}})
}

func testRedisLosesThings(s *site, redis *stores.Server) {
	s.timers.Heartbeat = 2 * time.Second
	s.start()
	desktop, device, channel := s.pair()
	losesTheChannel := func() {
		device.hears(devicelink.Refusal, 1, desktop.id, "DESKTOP_RECONNECTING")
		device.hears(devicelink.Close, 0, desktop.id, "DESKTOP_RECONNECTING")
		desktop.hears(devicelink.Close, 0, channel, "")
	}

	// One reply is lost, and only the nodes' own ticks follow it.
	device.send(desktop.id, ping(1), 0)
	desktop.gets(channel, ping(1))
	redis.Do("ACL", "SETUSER", "default", "-rpush")
	desktop.send(channel, header{ID: 1}, 1<<20)
	expect.Eventually(s, "Redis to have read the reply", func() bool { return bytesRead(redis) > 1<<20 })
	redis.Do("ACL", "SETUSER", "default", "+rpush")
	losesTheChannel()

	reopen := func() {
		expect.Eventually(s, "a channel", func() bool {
			device.say(signal{Type: devicelink.Open, Peer: desktop.id})
			for {
				select {
				case message := <-desktop.inbox:
					if channel = message.Peer; message.Type == devicelink.Open {
						desktop.say(signal{Type: devicelink.Accept, Peer: channel})
					}
				case answer := <-device.inbox:
					return answer.Type == devicelink.Accept
				}
			}
		})
	}
	reopen()
	device.send(desktop.id, ping(1), 0)
	desktop.gets(channel, ping(1))
	redis.Stop()
	s.awaitHealth(http.StatusServiceUnavailable)
	losesTheChannel()
	redis.Start()
	s.awaitHealth(http.StatusOK)
	reopen()

	keys := redis.Do("EVAL", `local lives = {} for i, key in ipairs(redis.call('KEYS', '*')) do lives[i] = redis.call('PTTL', key) end return lives`, "0")
	expect.Equal(s, "there are keys", len(keys) >= 2, true)
	for _, life := range keys {
		expect.Equal(s, "a key never expires", life == "-1", false)
	}
}

func bytesRead(redis *stores.Server) int {
	count, _ := strconv.Atoi(redis.Do("EVAL", `return string.match(redis.call('INFO', 'stats'), 'total_net_input_bytes:(%d+)')`, "0")[0])
	return count
}

func TestBadStorageIsNamedWithoutItsPassword(t *testing.T) {
	for storage, want := range map[relay.Storage]string{
		{Postgres: "postgres://u:secret@127.0.0.1/db"}:                      "both",
		{Postgres: "postgres://u:secret@127.0.0.1:port/db", Redis: "redis"}: "PostgreSQL needs a URL",
	} {
		_, err := storage.Open(t.Context())
		expect.Contains(t, "the error", err.Error(), want)
		expect.Lacks(t, "the error", err.Error(), "secret")
	}
}
