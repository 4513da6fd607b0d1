package setup

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
)

// keptBytes is how much of an output's end is kept, since that is where it says
// what went wrong.
const keptBytes = 8 << 20

// An output stores what a set-up prints.
type output struct {
	ctx     context.Context
	runner  *Runner
	setupID string
	size    int64
}

func (o *output) Write(data []byte) (int, error) {
	end := o.size + int64(len(data))
	err := o.runner.db.Write(o.ctx, func(tx *sqlite.Tx) error {
		if err := tx.Exec(`DELETE FROM setup_output WHERE setup_id = ? AND end_offset <= ?`, o.setupID, end-keptBytes); err != nil {
			return err
		}
		return tx.Exec(`INSERT INTO setup_output VALUES (?, ?, ?)`, o.setupID, end, data)
	})
	if err != nil {
		return 0, err
	}
	o.size = end
	o.runner.progress.Notify()
	return len(data), nil
}

// Watch sends a set-up's output from an offset on, and then its end. It reads from
// the database, so a slow watcher holds up nothing.
func (r *Runner) Watch(ctx context.Context, id string, offset int64, send func(*pb.WatchSetupResponse) error) error {
	ended, err := r.follow(ctx, id, func() error {
		for {
			var data []byte
			var end int64
			err := r.db.QueryRow(ctx, `SELECT data, end_offset FROM setup_output WHERE setup_id = ? AND end_offset > ? ORDER BY end_offset LIMIT 1`,
				id, offset).Scan(&data, &end)
			if err != nil {
				return sqlite.IfNoRows(err, nil)
			}
			start := end - int64(len(data))
			offset = max(offset, start)
			if err := send(&pb.WatchSetupResponse{Offset: offset, DataBase64: data[offset-start:]}); err != nil {
				return err
			}
			offset = end
		}
	})
	if err != nil {
		return err
	}
	return send(&pb.WatchSetupResponse{Offset: offset, Ended: ended})
}
