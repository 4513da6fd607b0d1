package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Nothing here resumes a thread, which would make this server its one writer.
var _ agent.History = (*Adapter)(nil)

// turnsPerPage is small because a turn comes with all its commands' output.
const turnsPerPage = 8

type savedThread struct {
	ID, ParentThreadID           string
	Name, Preview, AgentNickname string
	Cwd                          string
	UpdatedAt                    int64
}

func (t savedThread) conversation() *pb.Conversation {
	return agent.NewConversation(pb.Agent_AGENT_CODEX, t.ID, cmp.Or(t.Name, t.Preview), time.Unix(t.UpdatedAt, 0))
}

type savedTurn struct {
	ID, Status             string
	Error                  turnError
	StartedAt, CompletedAt int64
	Items                  []savedItem
}

// A savedItem is an item with what only history needs of it.
type savedItem struct {
	item
	raw         json.RawMessage
	startedAtMs int64
}

func (s *savedItem) UnmarshalJSON(raw []byte) error {
	var fields struct {
		item
		StartedAtMs int64
	}
	agent.Decode(raw, &fields)
	*s = savedItem{fields.item, slices.Clone(raw), fields.StartedAtMs}
	return nil
}

// ListConversations implements agent.History.
func (a *Adapter) ListConversations(ctx context.Context, target *pb.AgentTarget) (conversations []*pb.Conversation, err error) {
	origins := api.Origins(target.GetWorkspace())
	err = a.servers.use(ctx, target, func(s *server) error {
		for thread, err := range pages[savedThread](ctx, s, "thread/list", object{
			"cwd": slices.Sorted(maps.Keys(origins)), "sortKey": "updated_at", "limit": 100,
			// By default Codex leaves out `codex exec`, and all providers but the present one.
			"sourceKinds": []string{"cli", "exec", "vscode", "appServer"}, "modelProviders": []string{},
		}) {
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
		thread, err := s.readThread(ctx, threadID)
		if err != nil {
			return err
		}
		if thread.ParentThreadID != "" {
			return errNoHistory // A subagent's is part of its parent's.
		}
		into.Begin(thread.conversation())
		return (&replay{server: s, into: into, seen: map[string]bool{}}).conversation(ctx, threadID)
	})
	if gone(err) {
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
	sessions := os.DirFS(filepath.Join(configFolder(target), "sessions"))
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
		if err = s.checkDescent(ctx, pointer.GetThreadId(), threadID); err == nil {
			it, err = s.readItem(ctx, pointer)
		}
		return err
	})
	if err != nil && !gone(err) {
		return nil, agent.Unreadable(title, err)
	}
	if printed, ok := it.printed(); ok {
		return agent.SavedText(printed), nil
	}
	if whole := agent.Whole(it.row(it.raw)); whole != "" {
		return agent.SavedText(whole), nil
	}
	return nil, agent.OutputGone(title)
}

// gone reports whether an error is one of Codex's ways to say that it does not
// have a thread.
func gone(err error) bool {
	phrases := []string{errNoHistory.Error(), "thread not loaded", "invalid thread id", "no rollout found", "missing source rollout"}
	return err != nil && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
}

func (s *server) readThread(ctx context.Context, threadID string) (savedThread, error) {
	var read struct{ Thread savedThread }
	err := s.call(ctx, "thread/read", object{"threadId": threadID}, &read)
	return read.Thread, err
}

// checkDescent fails unless a thread is the conversation or one of its subagents.
func (s *server) checkDescent(ctx context.Context, threadID, conversationID string) error {
	for threadID != conversationID {
		thread, err := s.readThread(ctx, threadID)
		if err != nil {
			return err
		}
		if threadID = thread.ParentThreadID; threadID == "" {
			return errNoHistory
		}
	}
	return nil
}

func (s *server) savedTurns(ctx context.Context, threadID string) iter.Seq2[savedTurn, error] {
	return pages[savedTurn](ctx, s, "thread/turns/list", object{"threadId": threadID, "sortDirection": "asc", "itemsView": "full", "limit": turnsPerPage})
}

// readItem returns an empty item if the thread has no such one.
func (s *server) readItem(ctx context.Context, pointer *pb.ProtocolOutput) (savedItem, error) {
	var read struct{ Data []struct{ Item savedItem } }
	err := s.call(ctx, "thread/items/read", object{
		"threadId": pointer.GetThreadId(), "turnId": pointer.GetTurnId(), "itemIds": []string{pointer.GetItemId()},
	}, &read)
	if len(read.Data) > 0 {
		return read.Data[0].Item, nil
	}
	if err == nil || !strings.Contains(err.Error(), "not supported") {
		return savedItem{}, err
	}
	// Codex says that of a thread in its older format, and of one that it lacks.
	for turn, err := range s.savedTurns(ctx, pointer.GetThreadId()) {
		if err != nil {
			return savedItem{}, err
		}
		if i := slices.IndexFunc(turn.Items, func(it savedItem) bool { return it.ID == pointer.GetItemId() }); i >= 0 && turn.ID == pointer.GetTurnId() {
			return turn.Items[i], nil
		}
	}
	return savedItem{}, nil
}

// pages yields all that a method lists. An error is the last item.
func pages[T any](ctx context.Context, s *server, method string, params object) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for {
			var page struct {
				Data       []T
				NextCursor any
			}
			if err := s.call(ctx, method, params, &page); err != nil {
				yield(*new(T), err)
				return
			}
			for _, listed := range page.Data {
				if !yield(listed, nil) {
					return
				}
			}
			if params["cursor"] = page.NextCursor; page.NextCursor == nil {
				return
			}
		}
	}
}
