package git

import (
	"context"
	"fmt"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/filename"
)

const (
	maxFiles = 10_000
	// Looking into a submodule's files would run its own filters.
	ignoreSubmoduleFiles = "--ignore-submodules=dirty"
)

// Status returns the branch and what has changed.
func (r Repository) Status(ctx context.Context) (*pb.GetGitStatusResponse, error) {
	r, err := r.withoutFilters(ctx)
	if err != nil {
		return nil, err
	}
	records, err := r.Paths(ctx, "status", "--porcelain=v2", "-z", "--branch", "--untracked-files=all", "--find-renames", ignoreSubmoduleFiles)
	if err != nil {
		return nil, err
	}
	return parseStatus(records), nil
}

func parseStatus(records []string) *pb.GetGitStatusResponse {
	status := new(pb.GetGitStatusResponse)
	for i := 0; i < len(records); i++ {
		kind, rest, _ := strings.Cut(records[i], " ")
		if kind == "#" {
			readHeader(status, validUTF8(rest))
			continue
		}
		if len(status.GetChanges()) == maxFiles {
			status.Truncated = true
			break
		}
		change := readChange(kind, filename.Escape(rest))
		if kind == "2" { // A rename, whose old path is the next record.
			i++
			change.MovedFrom = filename.Escape(records[i])
		}
		status.Changes = append(status.Changes, change)
	}
	return status
}

func readHeader(status *pb.GetGitStatusResponse, header string) {
	switch name, value, _ := strings.Cut(header, " "); {
	case name == "branch.head" && value != "(detached)":
		status.Branch = value
	case name == "branch.upstream":
		status.Upstream = value
	case name == "branch.ab":
		_, _ = fmt.Sscanf(value, "+%d -%d", &status.AheadCount, &status.BehindCount)
	}
}

func readChange(kind, record string) *pb.GitChange {
	if kind == "?" {
		return &pb.GitChange{Path: record, Kind: pb.FileChangeKind_FILE_CHANGE_KIND_ADD, Untracked: true}
	}
	// The path comes last, after a number of fields that depends on the kind.
	fields := strings.SplitN(record, " ", map[string]int{"1": 8, "2": 9, "u": 10}[kind])
	states := fields[0]
	change := &pb.GitChange{Path: fields[len(fields)-1], Kind: pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE, Conflicted: kind == "u"}
	if change.GetConflicted() {
		return change
	}
	change.Staged = states[0] != '.'
	change.Unstaged = states[1] != '.'
	if strings.Contains(states, "D") {
		change.Kind = pb.FileChangeKind_FILE_CHANGE_KIND_DELETE
	} else if strings.Contains(states, "A") {
		change.Kind = pb.FileChangeKind_FILE_CHANGE_KIND_ADD
	}
	return change
}
