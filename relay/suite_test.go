package relay_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/homebase/homebase/relay"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/stores"
)

const (
	shortTimeout    = 400 * time.Millisecond
	shortQueueBytes = 2 << 20
)

// patient timers end nothing while a test runs.
func patient() relay.Timers {
	return relay.Timers{Heartbeat: time.Minute, Timeout: time.Hour, Grace: time.Hour}
}

func runSuite(t *testing.T, storage func(*testing.T) relay.Storage) {
	hasty, lively := patient(), patient()
	hasty.Timeout, hasty.Grace, lively.Heartbeat = shortTimeout, 0, time.Second
	for _, test := range []struct {
		name   string
		timers relay.Timers
		run    func(*site)
	}{
		{"enrolment", patient(), testEnrolment},
		{"rosters", patient(), testRosters},
		{"invitations expire", patient(), testInvitationsExpire},
		{"removal", patient(), testRemoval},
		{"accounts are apart", patient(), testAccountsAreApart},
		{"forwarding", patient(), testForwarding},
		{"own answers", patient(), testOwnAnswers},
		{"a desktop goes", patient(), testADesktopGoes},
		{"replacement", patient(), testReplacement},
		{"timeouts", hasty, testTimeouts},
		{"heartbeats", lively, testHeartbeats},
		{"request bounds", patient(), testRequestBounds},
		{"a stalled device", patient(), testAStalledDevice},
		{"a stalled desktop", patient(), testAStalledDesktop},
		{"stopping", patient(), testStopping},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			s := &site{T: t, storage: storage(t), timers: test.timers}
			if strings.Contains(test.name, "stalled") {
				s.queueBytes = shortQueueBytes
			}
			s.start()
			test.run(s)
		})
	}
}

func inFile(t *testing.T) relay.Storage {
	return relay.Storage{SQLite: filepath.Join(t.TempDir(), "relay.db")}
}

func TestOneNode(t *testing.T) {
	t.Parallel()
	runSuite(t, inFile)
}

func TestManyNodes(t *testing.T) {
	t.Parallel()
	postgres := stores.Postgres(t)
	storage := relay.Storage{Postgres: postgres.URL, Redis: stores.Redis(t).URL}
	var firstStarts errgroup.Group
	for range 6 {
		firstStarts.Go(func() error {
			rows, err := storage.Open(t.Context())
			if err != nil {
				return err
			}
			return rows.Close()
		})
	}
	expect.NoError(t, firstStarts.Wait())

	// Not parallel, so they are over before the others begin.
	t.Run("a released schema", func(t *testing.T) { testReleasedVersionTableIsKept(t, storage) })
	t.Run("a newer schema", func(t *testing.T) { testNewerSchemaIsRefused(t, storage) })
	t.Run("PostgreSQL restarts", func(t *testing.T) { testPostgresRestarts(&site{T: t, storage: storage, timers: patient()}, postgres) })
	t.Run("Redis loses things", func(t *testing.T) {
		t.Parallel()
		redis := stores.Redis(t)
		testRedisLosesThings(&site{T: t, storage: relay.Storage{Postgres: postgres.URL, Redis: redis.URL}, timers: patient()}, redis)
	})
	runSuite(t, func(*testing.T) relay.Storage { return storage })
}
