package e2e_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/kept"
)

func TestOpensTheDataFoldersOfEarlierVersions(t *testing.T) { forEachKeptFolder(t, checkKept) }

// forEachKeptFolder runs a test on each earlier version's data folder, with a mesh that is
// not running yet.
func forEachKeptFolder(t *testing.T, test func(*testing.T, *harness.Mesh, kept.Record)) {
	t.Parallel()
	archives, err := os.ReadDir(kept.Archives())
	expect.NoError(t, err)
	for _, archive := range archives {
		t.Run(archive.Name(), func(t *testing.T) {
			var leave func() error
			t.Cleanup(func() { expect.NoError(t, leave()) }) // Once the mesh has stopped.
			m := harness.New(t)
			var err error
			leave, err = kept.Occupy(m.World)
			expect.NoError(t, err)
			test(t, m, unpack(t, m, archive.Name()))
		})
	}
}

func unpack(t *testing.T, m *harness.Mesh, name string) (record kept.Record) {
	archive, err := zip.OpenReader(filepath.Join(kept.Archives(), name))
	expect.NoError(t, err)
	defer archive.Close()
	expect.NoError(t, os.CopyFS(kept.Root, archive))
	expect.NoError(t, json.Unmarshal([]byte(m.Read(kept.RecordPath)), &record))
	return record
}

func checkKept(t *testing.T, m *harness.Mesh, record kept.Record) {
	m.Up()
	g := m.Gateway()
	for _, exchange := range record.Exchanges {
		result, err := exchange.Call(m.Ctx, g.URL, g.Token)
		expect.NoError(t, err)
		expectStill(t, exchange.Method, result, exchange.Result)
	}
	expect.Equal(t, "attachments and sessions", []int{len(record.Files), len(record.Held)}, []int{2, 2})
	for path, content := range record.Files {
		read, err := m.ReadBinary(m.Ctx, &pb.ReadBinaryRequest{ProjectDirectory: m.Project, Path: path, AllowExternalFile: true})
		expect.NoError(t, err)
		expect.Equal(t, path, read.GetData(), content)
	}
	if record.Device != nil {
		m.AwaitLink(pb.LinkState_LINK_STATE_UP)
		push, err := pb.NewPushServiceClient(m.Dial(*record.Device)).GetPush(m.Ctx, new(pb.GetPushRequest))
		expect.NoError(t, err)
		expect.Equal(t, "the device's subscriptions", push.GetEndpoints(), []string{record.PushEndpoint})
	}

	// The agents' own histories are not Homebase's to keep, so each starts afresh.
	for id, waiting := range record.Held {
		s := m.Session(id)
		before := s.Rows()
		s.Resume()
		s.AwaitSuccess()
		expect.Equal(t, "the earlier rows", s.Rows()[:len(before)], before)
		added := slices.DeleteFunc(s.Outline()[len(before):], func(line string) bool { return strings.Contains(line, "starts afresh") })
		expect.Equal(t, "what follows", added, []string{"user " + waiting[0], "agent Done.", "end", "user " + waiting[1], "agent Done.", "end"})
	}
}

// expectStill lets a later version add members, and nothing else.
func expectStill(t *testing.T, path string, got, want any) {
	t.Helper()
	switch want := want.(type) {
	case object:
		members, _ := got.(object)
		for name, value := range want {
			if name != "capabilities" && name != "connected" && name != "lastSeenAt" { // These are of the present.
				expectStill(t, path+"."+name, members[name], value)
			}
		}
	case []any:
		items, _ := got.([]any)
		expect.Equal(t, "the length of "+path, len(items), len(want))
		for i := range want {
			expectStill(t, fmt.Sprint(path, ".", i), items[i], want[i])
		}
	default:
		expect.Equal(t, path, got, want)
	}
}
