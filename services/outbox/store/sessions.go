package store

import (
	"cmp"
	"context"
	"math"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/internal/sqlite"
)

const (
	maxSessionsInPage = 500

	selectSessions = `
		SELECT id, project_id, directory, subfolder, agent, profile, capabilities, title, permission_mode, model, reasoning_effort,
		       allowed_rules, agent_thread_id, handed_over, hold_reason, resumes_at, archived, notification,
		       last_run_end, usage, context, created_at, active_at, last_run_ended_at, notified_at
		FROM sessions `
)

// A Setting is what other services know of a new session: where it is to work, and
// what each agent can do.
type Setting struct {
	Workspace *pb.Workspace
	Agents    []*pb.AgentStatus
}

// CreateSession adds an empty session.
func (s *Store) CreateSession(ctx context.Context, request *pb.CreateSessionRequest, setting Setting) (*pb.CreateSessionResponse, error) {
	return writeOnce(ctx, s, request, func(c *change) (*pb.CreateSessionResponse, error) {
		id, err := c.addSession(request, setting)
		if err != nil {
			return nil, err
		}
		session, err := liveSession(c.Tx, id)
		return &pb.CreateSessionResponse{Session: session}, err
	})
}

func (c *change) addSession(request *pb.CreateSessionRequest, setting Setting) (id string, err error) {
	defaults := setting.Workspace.GetDefaults()
	agent := cmp.Or(request.GetAgent(), defaults.GetAgent())
	if agent == pb.Agent_AGENT_UNSPECIFIED {
		return "", fault.Invalid.New("Name an agent, or give the project a default one.")
	}
	mode := orAsk(cmp.Or(request.GetPermissionMode(), defaults.GetPermissionMode()))
	if agent != defaults.GetAgent() {
		defaults = nil
	}
	profile, err := storedProfile(c.Tx, agent, cmp.Or(request.GetProfile(), defaults.GetProfile()))
	if err != nil {
		return "", err
	}
	var capabilities []pb.Capability
	for _, declared := range setting.Agents {
		if declared.GetAgent() == agent {
			capabilities = declared.GetCapabilities()
		}
	}

	id, now := uuid.NewString(), sqlite.Now()
	c.touched[id] = true
	return id, c.Exec(`
		INSERT INTO sessions (id, project_id, directory, subfolder, agent, profile, capabilities, title, permission_mode, model, reasoning_effort, created_at, active_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		id, setting.Workspace.GetProjectId(), setting.Workspace.GetDirectory(), setting.Workspace.GetSubfolder(),
		agent, profile.GetName(), sqlite.List(&capabilities),
		request.GetTitle(), mode, cmp.Or(request.GetModel(), defaults.GetModel()),
		cmp.Or(request.GetReasoningEffort(), defaults.GetReasoningEffort()), now, now)
}

// UpdateSession changes the settings that the request sets.
func (s *Store) UpdateSession(ctx context.Context, request *pb.UpdateSessionRequest) (*pb.UpdateSessionResponse, error) {
	return writeOnce(ctx, s, request, func(c *change) (*pb.UpdateSessionResponse, error) {
		id := request.GetAppSessionId()
		var mode *pb.PermissionMode
		if request.PermissionMode != nil {
			mode = orAsk(request.GetPermissionMode()).Enum()
		}
		if mode != nil && request.GetKeepWork() {
			if err := checkKeepsWork(c.Tx, id, *mode); err != nil {
				return nil, err
			}
		}
		err := c.updateSession(id, `
			permission_mode = coalesce(?, permission_mode), model = coalesce(?, model),
			reasoning_effort = coalesce(?, reasoning_effort), title = coalesce(?, title), archived = coalesce(?, archived)`,
			mode, request.Model, request.ReasoningEffort, request.Title, request.Archived)
		if err != nil {
			return nil, err
		}
		session, err := liveSession(c.Tx, id)
		return &pb.UpdateSessionResponse{Session: session}, err
	})
}

func orAsk(mode pb.PermissionMode) pb.PermissionMode {
	return cmp.Or(mode, pb.PermissionMode_PERMISSION_MODE_ASK)
}

// Session returns a session with its run and requests.
func (s *Store) Session(ctx context.Context, id string) (*pb.Session, error) {
	return read(ctx, s, func(tx *sqlite.Tx) (*pb.Session, error) { return liveSession(tx, id) })
}

// ListSessions returns a page of sessions.
func (s *Store) ListSessions(ctx context.Context, request *pb.ListSessionsRequest) (*pb.ListSessionsResponse, error) {
	beforeTime, beforeID := int64(math.MaxInt64), ""
	if err := paging.Parse(request.GetPageToken(), &beforeTime, &beforeID); err != nil {
		return nil, err
	}
	size := paging.Size(request.GetPageSize(), maxSessionsInPage)
	return read(ctx, s, func(tx *sqlite.Tx) (*pb.ListSessionsResponse, error) {
		sessions, err := sqlite.All(tx, scanSession, selectSessions+`
			WHERE (active_at, id) < (?1, ?2) AND substr(id, 1, length(?3)) = ?3 AND (?3 != '' OR archived = ?5)
			ORDER BY active_at DESC, id DESC LIMIT ?4`,
			beforeTime, beforeID, request.GetIdPrefix(), size+1, request.GetArchived())
		if err != nil {
			return nil, err
		}
		page := &pb.ListSessionsResponse{Sessions: sessions}
		if len(sessions) > size {
			last := sessions[size-1]
			page.Sessions, page.NextPageToken = sessions[:size], paging.Token(last.GetActiveAt().AsTime().UnixMicro(), last.GetId())
		}
		for _, session := range page.GetSessions() {
			if err := fillActivity(tx, session); err != nil {
				return nil, err
			}
		}
		return page, nil
	})
}

func scanSession(row sqlite.Scanner) (*pb.Session, error) {
	s := new(pb.Session)
	err := row.Scan(&s.Id, &s.ProjectId, &s.ProjectDirectory, &s.Subfolder, &s.Agent, &s.Profile, sqlite.List(&s.Capabilities), &s.Title,
		&s.PermissionMode, &s.Model, &s.ReasoningEffort, sqlite.List(&s.AllowedRules), &s.AgentThreadId, &s.HandedOver,
		&s.HoldReason, sqlite.Time(&s.ResumesAt), &s.Archived, &s.Notification, sqlite.Proto(&s.LastRunEnd),
		sqlite.Proto(&s.Usage), sqlite.Proto(&s.Context), sqlite.Time(&s.CreatedAt), sqlite.Time(&s.ActiveAt),
		sqlite.Time(&s.LastRunEndedAt), sqlite.Time(&s.NotifiedAt))
	s.QueueHeld = s.GetHoldReason() != ""
	return s, err
}

// storedSession returns a session's own columns, without its activity.
func storedSession(tx *sqlite.Tx, id string) (*pb.Session, error) {
	session, err := scanSession(tx.QueryRow(selectSessions+`WHERE id = ?`, id))
	return session, orNoSession(err, id)
}

func orNoSession(err error, id string) error {
	return orNotFound(err, reason.SessionNotFound, "session", id)
}
