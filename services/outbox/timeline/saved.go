package timeline

import (
	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/internal/words"
	"github.com/homebase/homebase/services/outbox/store"
)

// PutSaved stores those of an agent's saved rows that are new or have changed, and
// returns them. It gives each row the id that it has in the session.
func PutSaved(tx *store.Tx, sessionID string, saved []*pb.SavedRow) ([]Row, error) {
	ids := make([]string, len(saved))
	for i, each := range saved {
		// A copy of the conversation, under another profile, has the same ids.
		ids[i] = uuid.NewSHA1(uuid.Nil, []byte(sessionID+"/"+each.GetRow().GetId())).String()
		each.GetRow().Id = ids[i]
	}
	stored, err := bodiesOf(tx, ids)
	if err != nil {
		return nil, err
	}
	var changed, added []Row
	for _, each := range saved {
		row := Row{each.GetRow(), each.GetThreadId()}
		switch previous, known := stored[row.GetId()]; {
		case !known:
			added = append(added, row)
		case previous != nil && !proto.Equal(previous, row.Row):
			changed = append(changed, row)
			if err := Put(tx, ID{sessionID, row.ThreadID}, row.Row); err != nil {
				return nil, err
			}
		}
	}
	return append(changed, added...), insertFinished(tx, sessionID, added)
}

// bodiesOf has nil for a row that has been removed.
func bodiesOf(tx *store.Tx, ids []string) (map[string]*pb.Row, error) {
	bodies := map[string]*pb.Row{}
	_, err := sqlite.All(tx.Tx, func(scanner sqlite.Scanner) (id string, err error) {
		var row *pb.Row
		err = scanner.Scan(&id, sqlite.Proto(&row))
		bodies[id] = row
		return id, err
	}, `SELECT r.id, body FROM json_each(?) CROSS JOIN timeline_rows r ON r.id = value`, sqlite.List(&ids))
	return bodies, err
}

// insertFinished is Put for many rows that are new and finished. It is several times
// faster, mostly because the search index writes a segment for each statement.
func insertFinished(tx *store.Tx, sessionID string, rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	seq, err := takeSeqs(tx, sessionID, len(rows))
	if err != nil {
		return store.OrNoSession(err, sessionID)
	}
	seq -= int64(len(rows))
	var messages [][2]string
	for _, row := range rows {
		seq++
		err := tx.Exec(`INSERT OR IGNORE INTO timeline_rows VALUES (NULL, ?1, ?2, ?3, ?4, ?4, 0, ?5, ?6)`,
			row.GetId(), sessionID, row.ThreadID, seq, sqlite.Time(&row.CreatedAt), sqlite.Proto(&row.Row))
		if err != nil {
			return err
		}
		row.Position = seq
		if err := trackThread(tx, sessionID, row.Row); err != nil {
			return err
		}
		if text := messageText(row.Row); text != "" {
			messages = append(messages, [2]string{row.GetId(), words.Terms(text)})
		}
	}
	return indexAll(tx, messages)
}
