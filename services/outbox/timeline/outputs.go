package timeline

import (
	"cmp"
	"database/sql"
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
)

// PutStep is Put for a row from agentbridge. Output is reported apart from its row, so
// the row keeps what it had.
func PutStep(tx *store.Tx, id ID, row *pb.Row) error {
	if api.Output(row) == nil {
		return Put(tx, id, row)
	}
	previous, err := Find(tx, id.SessionID, row.GetId())
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	api.SetOutput(row, api.Output(previous.Row))
	if err := Put(tx, id, row); err != nil {
		return err
	}
	return trackOutput(tx, row)
}

// SetOutput tells a row, if it is still there, what is stored of its output.
func SetOutput(tx *store.Tx, sessionID, rowID string, output *pb.StoredOutput) error {
	row, err := Find(tx, sessionID, rowID)
	if err != nil {
		return sqlite.IfNoRows(err, nil)
	}
	previous := api.Output(row.Row)
	if previous.GetArtifact().GetComplete() && output != nil {
		output.Notice = cmp.Or(output.GetNotice(), previous.GetNotice())
	}
	if !proto.Equal(previous, output) {
		api.SetOutput(row.Row, output)
		if err := Put(tx, ID{sessionID, row.ThreadID}, row.Row); err != nil {
			return err
		}
	}
	return trackOutput(tx, row.Row)
}

// trackOutput keeps the list of outputs that may still grow.
func trackOutput(tx *store.Tx, row *pb.Row) error {
	artifact := api.Output(row).GetArtifact()
	switch {
	case artifact.GetComplete() && api.Output(row).GetNotice() == api.OutputUnavailable:
		// Completing it may have failed too, and then it could never be pruned.
		tx.AddedChore()
		return tx.Exec(`REPLACE INTO open_outputs VALUES (?, 1)`, row.GetId())
	case artifact != nil && !artifact.GetComplete(), artifact == nil && row.GetCommand() != nil && api.Unfinished(row):
		return tx.Exec(`INSERT OR IGNORE INTO open_outputs (row_id) VALUES (?)`, row.GetId())
	default:
		return tx.Exec(`DELETE FROM open_outputs WHERE row_id = ?`, row.GetId())
	}
}

// AbandonedOutputs returns the outputs that a dead agentbridge left open.
func AbandonedOutputs(tx *store.Tx) ([]*pb.OutputKey, error) {
	return sqlite.All(tx.Tx, func(scanner sqlite.Scanner) (*pb.OutputKey, error) {
		var row *pb.Row
		key := new(pb.OutputKey)
		err := scanner.Scan(&key.SessionId, &key.CommandId, sqlite.Proto(&row))
		key.RunId = row.GetRunId()
		return key, err
	}, `SELECT session_id, id, body FROM open_outputs CROSS JOIN timeline_rows ON id = row_id WHERE abandoned`)
}

// CloseOutput records how an abandoned output ended.
func CloseOutput(tx *store.Tx, key *pb.OutputKey, output *pb.StoredOutput) error {
	if err := SetOutput(tx, key.GetSessionId(), key.GetCommandId(), output); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM open_outputs WHERE row_id = ?`, key.GetCommandId())
}
