package claude

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// HasMessage implements agent.MessageFinder.
func (*Adapter) HasMessage(_ context.Context, spec *pb.RunSpec) (bool, error) {
	path, err := findTranscript(spec.GetTarget(), spec.GetAgentThreadId())
	if err != nil || path == "" {
		return false, err
	}
	transcript, err := os.Open(path)
	if err != nil {
		return false, fmt.Errorf("open the transcript: %w", err)
	}
	defer transcript.Close()

	secondID := agent.SteerID(spec.GetMessageId())
	for lines := bufio.NewReader(transcript); ; {
		entry, err := lines.ReadBytes('\n')
		switch {
		case mentions(entry, spec, spec.GetMessageId()), mentions(entry, spec, secondID):
			return true, nil
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, fmt.Errorf("read the transcript: %w", err)
		}
	}
}

// mentions looks in each place where Claude records that it took a message.
// Queueing one does not count, since an interrupt or a crash may still drop it.
// A line torn by a crash records nothing, for Claude too.
func mentions(raw []byte, spec *pb.RunSpec, id string) bool {
	var entry struct {
		UUID, SubmitUUID, PromptUUID, CommandUUID string
		MergedSendUUIDs                           []string
		Attachment                                struct {
			SourceUUID string `json:"source_uuid"`
		}
	}
	if !bytes.Contains(raw, []byte(id)) || !agent.Decode(raw, &entry) {
		return false
	}
	// A skill that forks does all its work before Claude records more than queueing it.
	if _, _, isCommand := api.SlashCommand(spec.GetText()); isCommand && entry.CommandUUID == id {
		return true
	}
	return slices.Contains(append(entry.MergedSendUUIDs, entry.UUID, entry.SubmitUUID, entry.PromptUUID, entry.Attachment.SourceUUID), id)
}

// findTranscript returns "" if there is none. It looks under every project,
// because Claude's names for them are lossy.
func findTranscript(target *pb.AgentTarget, conversationID string) (string, error) {
	root := filepath.Join(configFolder(target), "projects")
	projects, err := os.ReadDir(root)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	for _, project := range projects {
		path := filepath.Join(root, project.Name(), conversationID+".jsonl")
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", err
}
