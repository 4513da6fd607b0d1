package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

func TestPingIsAnsweredOnAFullConnection(t *testing.T) {
	m := harness.Start(t)
	g := m.Gateway()
	expect.Equal(t, "over POST", g.Call("rpc.ping", "{}"), object{})
	socket := g.Dial()
	send := func(id int, method string) {
		expect.NoError(t, socket.Write(m.Ctx, websocket.MessageText, fmt.Appendf(nil, `{"jsonrpc": "2.0", "id": %d, "method": %q}`, id, method)))
	}
	for id := range 257 {
		send(id, "session.watch")
	}
	send(300, "rpc.ping")
	var responses []string
	for len(responses) < 2 {
		_, message, err := socket.Read(m.Ctx)
		expect.NoError(t, err)
		if !strings.Contains(string(message), "rpc.item") {
			responses = append(responses, string(message))
		}
	}
	expect.Contains(t, "one call too many", responses[0], `"id":256`, "BUSY")
	expect.Equal(t, "the ping", responses[1], `{"jsonrpc":"2.0","id":300,"result":{}}`)
	expect.Lacks(t, "the log", m.Read(m.Dir().Log()), "rpc.ping")
}

func TestListsFoldersToChooseFrom(t *testing.T) {
	m := harness.Start(t)
	for _, name := range []string{"Work/x", "art/x", ".hidden/x", "file"} {
		m.Write(filepath.Join(m.Home, name), "")
	}
	for link, target := range map[string]string{"code": m.Project, "own": m.Dir().Data(""), "broken": "absent", "shortcut": "file"} {
		expect.NoError(t, os.Symlink(target, filepath.Join(m.Home, link)))
	}
	list := func(directory string) *pb.ListFoldersResponse {
		listed, err := m.ListFolders(m.Ctx, &pb.ListFoldersRequest{Directory: directory})
		expect.NoError(t, err)
		return listed
	}
	for _, directory := range []string{"", "~", "~/art/..", m.Home + "/"} {
		expect.Equal(t, "in "+directory, list(directory), &pb.ListFoldersResponse{
			Directory: m.Home, Parent: m.Root, Folders: []*pb.Folder{{Name: "art"}, {Name: "code", IsRepository: true}, {Name: "Work"}},
		})
	}
	expect.Equal(t, "beside the data folder", list(m.Root).GetFolders(), []*pb.Folder{{Name: "home"}, {Name: "project", IsRepository: true}, {Name: "tmp"}})
	expect.Equal(t, "above the root", list("/").GetParent(), "")
	for directory, want := range map[string]string{
		"~/absent": "FILE_NOT_FOUND", "~/file": "NOT_A_FOLDER", "~/own": "SECRET_FILE", "art": "INVALID_PARAMETERS", "~root": "INVALID_PARAMETERS",
	} {
		expect.Equal(t, directory, expect.Reason(m.ListFolders(m.Ctx, &pb.ListFoldersRequest{Directory: directory})), want)
	}

	for i := range 1001 {
		expect.NoError(t, os.Mkdir(m.Path(fmt.Sprint(i)), 0o700))
	}
	crowded := list(m.Project)
	expect.Equal(t, "a crowded folder", []any{len(crowded.GetFolders()), crowded.GetTruncated()}, []any{1000, true})
}
