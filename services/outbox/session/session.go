// Package session keeps sessions: their settings, their place, and the agent's
// conversation that each goes on in.
package session

import (
	"fmt"
	"strings"

	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
)

// A Record is a session as clients see it, with what only outbox needs. Get leaves out
// what it is doing, and Live fills that in.
type Record struct {
	*pb.Session

	// HasHistory is set once a message has reached the conversation.
	HasHistory bool
	// BoundSeq is the seq at which the conversation began. Earlier rows are of others.
	BoundSeq int64
	// NeedsSync is set if a terminal may have added to the conversation.
	NeedsSync bool
	// UnsavedFrom is the position from which the agent could not save its history, or 0.
	// RecappedIn is the message that was last sent with a recap of that.
	UnsavedFrom int64
	RecappedIn  string

	// WorkingMode is the mode under which its run or background work goes on.
	WorkingMode pb.PermissionMode
	// LimitedModel is the model for which a usage limit in LastRunEnd is known to hold.
	// It is nil once the user has chosen to try regardless.
	LimitedModel *string
}

const (
	columns = `project_id, directory, subfolder, agent, profile, title, permission_mode, model, reasoning_effort,
		allowed_rules, agent_thread_id, hold_kind, hold_reason, resumes_at, setup_id, archived, notification, notified_at,
		last_run_end, last_run_ended_at, usage, context, created_at, active_at,
		has_history, bound_seq, needs_sync, unsaved_from, recapped_in, working_mode, limited_model, id`
	selectSessions = `SELECT ` + columns + ` FROM sessions `
)

// fields serves as a statement's arguments and as the destinations of a scan.
func (r *Record) fields() []any {
	return []any{
		&r.ProjectId, &r.ProjectDirectory, &r.Subfolder, &r.Agent, &r.Profile, &r.Title, &r.PermissionMode, &r.Model, &r.ReasoningEffort,
		sqlite.List(&r.AllowedRules), &r.AgentThreadId, &r.HoldKind, &r.HoldReason, sqlite.Time(&r.ResumesAt), &r.SetupId, &r.Archived, &r.Notification, sqlite.Time(&r.NotifiedAt),
		sqlite.Proto(&r.LastRunEnd), sqlite.Time(&r.LastRunEndedAt), sqlite.Proto(&r.Usage), sqlite.Proto(&r.Context), sqlite.Time(&r.CreatedAt), sqlite.Time(&r.ActiveAt),
		&r.HasHistory, &r.BoundSeq, &r.NeedsSync, &r.UnsavedFrom, &r.RecappedIn, &r.WorkingMode, &r.LimitedModel, &r.Id,
	}
}

func scan(row sqlite.Scanner) (*Record, error) {
	r := &Record{Session: new(pb.Session)}
	err := row.Scan(r.fields()...)
	if agent := registry.Lookup(r.GetAgent()); agent != nil {
		r.Capabilities = agent.Capabilities
	}
	r.QueueHeld = r.GetHoldKind() != pb.HoldKind_HOLD_KIND_UNSPECIFIED
	r.HandedOver = r.GetHoldKind() == pb.HoldKind_HOLD_KIND_IN_TERMINAL
	return r, err
}

// Get returns a session without its activity.
func Get(tx *store.Tx, id string) (*Record, error) {
	r, err := scan(tx.QueryRow(selectSessions+`WHERE id = ?`, id))
	return r, store.OrNoSession(err, id)
}

// InProject returns a project's sessions, without their activity.
func InProject(tx *store.Tx, projectID string) ([]*Record, error) {
	return sqlite.All(tx.Tx, scan, selectSessions+`WHERE project_id = ?`, projectID)
}

// InWorktree is InProject for one worktree.
func InWorktree(tx *store.Tx, projectID, directory string) ([]*Record, error) {
	return sqlite.All(tx.Tx, scan, selectSessions+`WHERE project_id = ? AND directory = ?`, projectID, directory)
}

// Worktrees returns those that a project's sessions are in, or with no project, any
// session.
func Worktrees(tx *store.Tx, projectID string) ([]*pb.Workspace, error) {
	return sqlite.All(tx.Tx, func(row sqlite.Scanner) (*pb.Workspace, error) {
		w := new(pb.Workspace)
		return w, row.Scan(&w.ProjectId, &w.Directory)
	}, `SELECT DISTINCT project_id, directory FROM sessions WHERE ? IN ('', project_id)`, projectID)
}

// Insert stores a session that New made.
func Insert(tx *store.Tx, r *Record) error {
	tx.Changed(r.GetId())
	fields := r.fields()
	return tx.Exec(`INSERT INTO sessions (`+columns+`) VALUES (`+placeholders(len(fields))+`)`, fields...)
}

// Update reads a session, has change alter it, and stores it. Nothing else writes a
// session, so no stale copy can overwrite a newer one.
func Update(tx *store.Tx, id string, change func(*Record)) error {
	r, err := Get(tx, id)
	if err != nil {
		return err
	}
	change(r)
	tx.Changed(id)
	fields := r.fields()
	err = tx.Exec(`UPDATE sessions SET (`+strings.TrimSuffix(columns, ", id")+`) = (`+placeholders(len(fields)-1)+`) WHERE id = ?`, fields...)
	if err != nil {
		return fmt.Errorf("store a session: %w", err)
	}
	return nil
}

func placeholders(count int) string { return "?" + strings.Repeat(", ?", count-1) }
