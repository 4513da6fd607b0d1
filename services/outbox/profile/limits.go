package profile

import (
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
)

const maxReadingsInPage = 5000

// ListReadings returns a page of limit readings.
func ListReadings(tx *store.Tx, request *pb.ListLimitReadingsRequest) (*pb.ListLimitReadingsResponse, error) {
	var number int64
	if err := paging.Parse(request.GetPageToken(), &number); err != nil {
		return nil, err
	}
	size := paging.Size(request.GetPageSize(), maxReadingsInPage)
	readings, err := sqlite.All(tx.Tx, func(row sqlite.Scanner) (*pb.LimitReading, error) {
		r := new(pb.LimitReading)
		return r, row.Scan(&number, &r.Agent, &r.Profile, &r.Window, &r.WindowMinutes, &r.UsedPercent, sqlite.Time(&r.ResetsAt), sqlite.Time(&r.ReadAt))
	}, `SELECT * FROM limit_readings
	    WHERE number > ? AND read_at >= ? AND (NOT ? OR number IN (SELECT max(number) FROM limit_readings GROUP BY agent, profile, window))
	    ORDER BY number LIMIT ?`,
		number, request.GetSince().AsTime().UnixMicro(), request.GetLatest(), size+1)
	if len(readings) > size {
		return &pb.ListLimitReadingsResponse{Readings: readings[:size], NextPageToken: paging.Token(number - 1)}, err
	}
	return &pb.ListLimitReadingsResponse{Readings: readings}, err
}

// AddReading stores a reading for a session's profile, unless it says what the window's
// last one did. What it leaves out stays as it was, but for a reset that has passed.
func AddReading(tx *store.Tx, sessionID string, reading *pb.LimitReading) error {
	return tx.Exec(`
		WITH merged AS (
			SELECT s.agent, s.profile, last.used_percent AS last_percent, last.resets_at AS last_reset,
			       coalesce(nullif(?2, 0), last.window_minutes, 0) AS minutes,
			       coalesce(?4, iif(last.resets_at > ?5, last.resets_at, NULL)) AS reset
			FROM sessions s LEFT JOIN limit_readings last ON last.number = (
				SELECT max(number) FROM limit_readings WHERE agent = s.agent AND profile = s.profile AND window = ?1)
			WHERE s.id = ?6)
		INSERT INTO limit_readings SELECT NULL, agent, profile, ?1, minutes, ?3, reset, ?5 FROM merged
		WHERE (?3, reset) IS NOT (last_percent, last_reset)`,
		reading.GetWindow(), reading.GetWindowMinutes(), reading.GetUsedPercent(), sqlite.Time(&reading.ResetsAt), sqlite.Now(), sessionID)
}
