package view_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/test/expect"
)

func TestBoardTellsWhatChangedDuringABreak(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	expect.NoError(t, err)
	defer file.Close()
	board := view.NewBoard(view.NewScreen(file))
	for _, stream := range [][]*pb.Session{
		{{Id: "same"}, {Id: "gone"}, {Id: "renamed"}},
		{{Id: "new"}, {Id: "same"}, {Id: "renamed", Title: "Title"}},
	} {
		board.StartOver()
		for _, session := range stream {
			session.State = pb.SessionState_SESSION_STATE_IDLE
			board.Apply(&pb.WatchSessionsResponse{Change: &pb.WatchSessionsResponse_Upsert{Upsert: session}})
		}
		board.Apply(&pb.WatchSessionsResponse{Change: &pb.WatchSessionsResponse_CaughtUp{CaughtUp: true}})
	}

	shown, err := os.ReadFile(file.Name())
	expect.NoError(t, err)
	expect.Equal(t, "screen", regexp.MustCompile(`[\s\d:]+`).ReplaceAllString(string(shown), " "),
		"ID AGENT STATE ACTIVE FOLDER TITLE same idle gone idle renamed idle gone archived or deleted new idle renamed idle Title ")
}
