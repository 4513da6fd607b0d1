package claude

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/claude/transcript"
	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

func outputGone() error { return agent.OutputGone("Claude") }

// A History implements agent.History from Claude's transcripts. It starts no
// process.
type History struct{ transcripts *transcript.Cache }

// NewHistory returns a history that has indexed nothing yet.
func NewHistory() History { return History{transcript.NewCache()} }

// An openTranscript is a conversation's or a subagent's.
type openTranscript struct {
	*transcript.File
	id string
	// folder is the conversation's, also for a subagent.
	folder string
}

// ListConversations implements agent.History.
func (History) ListConversations(ctx context.Context, target *pb.AgentTarget) (conversations []*pb.Conversation, err error) {
	for directory, subfolder := range api.Origins(target.GetWorkspace()) {
		found, err := begunIn(ctx, target, directory)
		if err != nil {
			return nil, err
		}
		for _, conversation := range found {
			conversation.Subfolder = subfolder
		}
		conversations = append(conversations, found...)
	}
	return conversations, nil
}

func begunIn(ctx context.Context, target *pb.AgentTarget, directory string) (conversations []*pb.Conversation, err error) {
	project := filepath.Join(configFolder(target), "projects", thisSystem.projectFolder(directory))
	files, err := os.ReadDir(project)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, agent.Unreadable(title, err)
	}
	for _, file := range files {
		conversationID, ok := strings.CutSuffix(file.Name(), ".jsonl")
		if !ok || !isID(conversationID) || strings.HasPrefix(conversationID, "agent-") || ctx.Err() != nil {
			continue
		}
		summary, err := transcript.Summarize(filepath.Join(project, file.Name()))
		if err != nil {
			slog.WarnContext(ctx, "cannot read one of Claude's transcripts", "error", err)
			continue
		}
		// Several directories can share a folder, since its name is lossy.
		if sameFolder(summary.Directory, directory) && summary.Title != "" {
			conversations = append(conversations, agent.NewConversation(registry.Claude.ID, conversationID, summary.Title, summary.UpdatedAt))
		}
	}
	return conversations, ctx.Err()
}

// sameFolder allows for a folder that is gone, and for Claude's spelling of one on a Mac.
func sameFolder(a, b string) bool {
	if norm.NFC.String(a) == norm.NFC.String(b) {
		return true
	}
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// ReadConversation implements agent.History.
func (h History) ReadConversation(ctx context.Context, target *pb.AgentTarget, conversationID string, into *agent.Reading) error {
	err := h.read(ctx, target, conversationID, into)
	if errors.Is(err, fs.ErrNotExist) {
		return agent.NoConversation(title, conversationID)
	}
	return agent.Unreadable(title, err)
}

func (h History) read(ctx context.Context, target *pb.AgentTarget, conversationID string, into *agent.Reading) error {
	path, err := locate(target, conversationID)
	if err != nil {
		return err
	}
	summary, err := transcript.Summarize(path)
	if err != nil {
		return err
	}
	if summary.Title == "" {
		return fs.ErrNotExist // Claude could not resume it.
	}
	file, err := h.transcripts.Open(ctx, path)
	if err != nil {
		return err
	}
	defer file.Close()
	into.Begin(agent.NewConversation(registry.Claude.ID, conversationID, summary.Title, summary.UpdatedAt))
	saved := openTranscript{file, conversationID, transcript.Folder(path)}
	return (&replay{openTranscript: saved, history: h, into: into, subagents: findSubagents(saved.folder), call: file.Calls()}).all(ctx, file.Branch())
}

// SavedAt implements agent.History.
func (History) SavedAt(target *pb.AgentTarget, conversationID string) time.Time {
	path, err := locate(target, conversationID)
	if err != nil {
		return time.Time{}
	}
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// OpenOutput implements agent.History.
func (h History) OpenOutput(ctx context.Context, target *pb.AgentTarget, conversationID string, pointer *pb.ProtocolOutput) (*agent.SavedOutput, error) {
	output, err := h.openOutput(ctx, target, conversationID, pointer)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, outputGone()
	}
	return output, agent.Unreadable(title, err)
}

func (h History) openOutput(ctx context.Context, target *pb.AgentTarget, conversationID string, pointer *pb.ProtocolOutput) (*agent.SavedOutput, error) {
	path, err := locate(target, conversationID)
	if err != nil {
		return nil, err
	}
	saved := openTranscript{id: conversationID, folder: transcript.Folder(path)}
	if pointer.GetThreadId() == conversationID {
		saved.File, err = h.transcripts.Open(ctx, path)
	} else {
		saved, err = h.openSubagent(ctx, saved.folder, pointer.GetThreadId())
	}
	if err != nil {
		return nil, err
	}
	output, err := saved.openOutput(pointer)
	if err != nil {
		return nil, errors.Join(err, saved.Close())
	}
	return &agent.SavedOutput{SectionReader: output.SectionReader, Closer: closers{output, saved}}, nil
}

// locate is findTranscript for one that must exist.
func locate(target *pb.AgentTarget, conversationID string) (string, error) {
	if !isID(conversationID) {
		return "", fs.ErrNotExist
	}
	path, err := findTranscript(target, conversationID)
	if err == nil && path == "" {
		return "", fs.ErrNotExist
	}
	return path, err
}

// isID reports whether the API can name a thread so, which also makes it safe in a
// path.
func isID(id string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return id != "" && len(id) <= 128 && strings.Trim(id, allowed) == ""
}
