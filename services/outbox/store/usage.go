package store

import (
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/internal/sqlite"
)

const maxReadingsInPage = 5000

// ListLimitReadings returns a page of readings.
func (s *Store) ListLimitReadings(ctx context.Context, request *pb.ListLimitReadingsRequest) (*pb.ListLimitReadingsResponse, error) {
	var after int64
	if err := paging.Parse(request.GetPageToken(), &after); err != nil {
		return nil, err
	}
	size := paging.Size(request.GetPageSize(), maxReadingsInPage)
	return read(ctx, s, func(tx *sqlite.Tx) (*pb.ListLimitReadingsResponse, error) {
		var number int64
		readings, err := sqlite.All(tx, func(row sqlite.Scanner) (*pb.LimitReading, error) {
			r := new(pb.LimitReading)
			return r, row.Scan(&number, &r.Agent, &r.Profile, &r.Window, &r.WindowMinutes, &r.UsedPercent, sqlite.Time(&r.ResetsAt), sqlite.Time(&r.ReadAt))
		}, `SELECT * FROM limit_readings
		    WHERE number > ? AND read_at >= ? AND (NOT ? OR number IN (SELECT max(number) FROM limit_readings GROUP BY agent, profile, window))
		    ORDER BY number LIMIT ?`,
			after, request.GetSince().AsTime().UnixMicro(), request.GetLatest(), size+1)
		if len(readings) > size {
			return &pb.ListLimitReadingsResponse{Readings: readings[:size], NextPageToken: paging.Token(number - 1)}, err
		}
		return &pb.ListLimitReadingsResponse{Readings: readings}, err
	})
}

// recordLimit stores a reading unless it says what the window's last one did.
func (c *change) recordLimit(sessionID string, reading *pb.LimitReading) error {
	return c.Exec(`
		INSERT INTO limit_readings SELECT NULL, agent, profile, ?1, ?2, ?3, ?4, ?5 FROM sessions s
		WHERE id = ?6 AND (?3, ?4) IS NOT (
			SELECT used_percent, resets_at FROM limit_readings
			WHERE agent = s.agent AND profile = s.profile AND window = ?1 ORDER BY number DESC LIMIT 1)`,
		reading.GetWindow(), reading.GetWindowMinutes(), reading.GetUsedPercent(), sqlite.Time(&reading.ResetsAt), sqlite.Now(), sessionID)
}

// addUsage counts tokens towards a session's, and keeps what it knew of the context
// unless there is news.
func (c *change) addUsage(sessionID string, more *pb.TokenUsage, contextUse *pb.ContextUse) error {
	session, err := storedSession(c.Tx, sessionID)
	if err != nil {
		return err
	}
	before := session.GetUsage()
	session.Usage = &pb.TokenUsage{
		InputTokenCount:  before.GetInputTokenCount() + more.GetInputTokenCount(),
		CachedTokenCount: before.GetCachedTokenCount() + more.GetCachedTokenCount(),
		OutputTokenCount: before.GetOutputTokenCount() + more.GetOutputTokenCount(),
	}
	proto.Merge(session, &pb.Session{Context: contextUse})
	return c.updateSession(sessionID, `usage = ?, context = ?`, sqlite.Proto(&session.Usage), sqlite.Proto(&session.Context))
}
