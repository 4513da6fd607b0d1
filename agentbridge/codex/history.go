package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Nothing here resumes a thread, which would make this server its one writer.

// turnsPerPage is small because a turn comes with all its commands' output.
const turnsPerPage = 8

type savedThread struct {
	ID, ParentThreadID           string
	Name, Preview, AgentNickname string
	Cwd, Path, HistoryMode       string
	UpdatedAt                    int64
	Source                       json.RawMessage // a word, or an object for a subagent
}

// parent returns the thread that started a subagent's, or "". Older ones name it only as their source.
func (t savedThread) parent() string {
	var source struct {
		SubAgent struct {
			Spawn struct {
				Parent string `json:"parent_thread_id"`
			} `json:"thread_spawn"`
		}
	}
	agent.Decode(t.Source, &source)
	return cmp.Or(t.ParentThreadID, source.SubAgent.Spawn.Parent)
}

func (t savedThread) conversation() *pb.Conversation {
	return agent.NewConversation(pb.Agent_AGENT_CODEX, t.ID, withoutNotes(cmp.Or(t.Name, t.Preview)), time.Unix(t.UpdatedAt, 0))
}

type savedTurn struct {
	ID, Status             string
	Error                  turnError
	StartedAt, CompletedAt int64
	Items                  []savedItem
}

// A savedItem is an item that keeps its own JSON.
type savedItem struct {
	item
	// The rest is for one that was read from a rollout. Its row is set unless item can
	// describe it, and cut if Codex left out a part of its output.
	row   *pb.Row
	cut   bool
	place callPlace
}

func (s *savedItem) UnmarshalJSON(raw []byte) error {
	agent.Decode(raw, &s.item)
	s.raw = slices.Clone(raw)
	return nil
}

type itemEntry struct {
	TurnID string
	Item   savedItem
}

// ListConversations implements agent.History.
func (a *Adapter) ListConversations(ctx context.Context, target *pb.AgentTarget) (conversations []*pb.Conversation, err error) {
	origins := api.Origins(target.GetWorkspace())
	params := func(cursor string) threadListParams {
		return threadListParams{
			Cwd: slices.Sorted(maps.Keys(origins)), SortKey: "updated_at", Limit: 100, Cursor: cursor,
			// By default Codex leaves out `codex exec`, and all providers but the present one.
			SourceKinds: []string{"cli", "exec", "vscode", "appServer"}, ModelProviders: []string{},
		}
	}
	err = a.servers.use(ctx, target, func(s *server) error {
		for thread, err := range pages(ctx, s, threadList, params) {
			if err != nil {
				return err
			}
			conversation := thread.conversation()
			conversation.Subfolder = origins[thread.Cwd]
			conversations = append(conversations, conversation)
		}
		return nil
	})
	return conversations, agent.Unreadable(title, err)
}

// ReadConversation implements agent.History.
func (a *Adapter) ReadConversation(ctx context.Context, target *pb.AgentTarget, threadID string, into *agent.Reading) error {
	err := a.servers.use(ctx, target, func(s *server) error {
		read, err := threadRead.call(ctx, s, threadRef{threadID})
		if err != nil {
			return err
		}
		if read.Thread.parent() != "" {
			return errNotConversation // A subagent's history is part of its parent's.
		}
		into.Begin(read.Thread.conversation())
		return (&replay{server: s, into: into, seen: map[string]bool{}}).conversation(ctx, read.Thread)
	})
	if isMissing(err) {
		return agent.NoConversation(title, threadID)
	}
	return agent.Unreadable(title, err)
}

// SavedAt implements agent.History. It looks at the thread's file, since asking Codex
// could start a server or wait for one that hangs.
func (*Adapter) SavedAt(target *pb.AgentTarget, threadID string) time.Time {
	id, err := uuid.Parse(threadID)
	if err != nil {
		return time.Time{}
	}
	sessions := os.DirFS(filepath.Join(registry.Codex.ConfigFolder(target), "sessions"))
	for _, day := range dayFolders(id) {
		matches, _ := fs.Glob(sessions, day+"/rollout-*-"+id.String()+".jsonl") // The pattern is well formed.
		for _, match := range matches {
			if info, err := fs.Stat(sessions, match); err == nil {
				return info.ModTime()
			}
		}
	}
	return time.Time{}
}

// dayFolders returns patterns for the folder of a thread's file, which is named for the
// local day on which the thread began. All but the oldest ids hold that time.
func dayFolders(id uuid.UUID) []string {
	if id.Version() != 7 {
		return []string{"*/*/*"}
	}
	const layout = "2006/01/02"
	began := time.Unix(id.Time().UnixTime()).UTC()
	return []string{began.Format(layout), began.AddDate(0, 0, -1).Format(layout), began.AddDate(0, 0, 1).Format(layout)}
}

// OpenOutput implements agent.History.
func (a *Adapter) OpenOutput(ctx context.Context, target *pb.AgentTarget, threadID string, pointer *pb.ProtocolOutput) (*agent.SavedOutput, error) {
	var it savedItem
	err := a.servers.use(ctx, target, func(s *server) (err error) {
		if err := s.checkDescent(ctx, pointer.GetThreadId(), threadID); err != nil {
			return err
		}
		if place, ok := parsePlace(pointer.GetItemId()); ok {
			it, err = s.readCall(ctx, pointer.GetThreadId(), place)
			return err
		}
		it.item, err = s.readItem(ctx, pointer)
		return err
	})
	if err != nil && !isMissing(err) {
		return nil, agent.Unreadable(title, err)
	}
	if printed, ran := it.output(); ran {
		return agent.SavedText(printed), nil
	}
	if whole := agent.Whole(cmp.Or(it.row, it.stepRow())); whole != "" {
		return agent.SavedText(whole), nil
	}
	return nil, agent.OutputGone(title)
}

// checkDescent fails unless a thread is the conversation or one of its subagents.
func (s *server) checkDescent(ctx context.Context, threadID, conversationID string) error {
	for threadID != conversationID {
		read, err := threadRead.call(ctx, s, threadRef{threadID})
		threadID = read.Thread.parent()
		if threadID == "" {
			return cmp.Or(err, errNotConversation)
		}
	}
	return nil
}

func (s *server) savedTurns(ctx context.Context, threadID string) iter.Seq2[savedTurn, error] {
	return pages(ctx, s, turnsList, func(cursor string) historyParams {
		return historyParams{ThreadID: threadID, SortDirection: "asc", ItemsView: "full", Limit: turnsPerPage, Cursor: cursor}
	})
}

// readCall is readItem for an item that only the thread's rollout has.
func (s *server) readCall(ctx context.Context, threadID string, place callPlace) (savedItem, error) {
	read, err := threadRead.call(ctx, s, threadRef{threadID})
	if err != nil {
		return savedItem{}, err
	}
	it, err := readRolloutCall(ctx, read.Thread.Path, place)
	if errors.Is(err, fs.ErrNotExist) {
		return savedItem{}, nil
	}
	return it, err
}

// readItem returns an empty item if the thread has no such one.
func (s *server) readItem(ctx context.Context, pointer *pb.ProtocolOutput) (item, error) {
	read, err := itemsRead.call(ctx, s, itemsReadParams{pointer.GetThreadId(), pointer.GetTurnId(), []string{pointer.GetItemId()}})
	if len(read.Data) > 0 {
		return read.Data[0].Item.item, nil
	}
	if !errors.Is(err, errUnsupported) {
		return item{}, err
	}
	// Codex says that of a thread in its older format, and of one that it lacks.
	for turn, err := range s.savedTurns(ctx, pointer.GetThreadId()) {
		if err != nil {
			return item{}, err
		}
		i := slices.IndexFunc(turn.Items, func(it savedItem) bool { return it.ID == pointer.GetItemId() })
		if i >= 0 && turn.ID == pointer.GetTurnId() {
			return turn.Items[i].item, nil
		}
	}
	return item{}, nil
}
