package api_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
	"github.com/homebase/homebase/test/model"
)

func TestAProfileHasOneNameAndOneFolder(t *testing.T) {
	m := inprocess.Start(t)
	link := filepath.Join(m.Root, "link")
	expect.NoError(t, os.Symlink(m.Home, link))
	for _, c := range []struct {
		agent                 pb.Agent
		name, directory, want string
	}{
		{codex, "work", m.Home, ""},
		{codex, "work", link, ""},
		{claude, "work", "", ""},
		{codex, "work", "", "PROFILE_EXISTS"},
		{codex, "second", link, "PROFILE_EXISTS"},
		{codex, "default", "", "PROFILE_EXISTS"},
		{codex, "second", m.Path("absent"), "DIRECTORY_NOT_FOUND"},
		{codex, "second", "relative", "INVALID_PARAMETERS"},
		{codex, "../second", "", "INVALID_PARAMETERS"},
		{0, "second", "", "INVALID_PARAMETERS"},
	} {
		expect.Equal(t, fmt.Sprint(c), expect.Reason(m.AddProfile(m.Ctx, &pb.AddProfileRequest{Agent: c.agent, Name: c.name, Directory: c.directory})), c.want)
	}
	listed, err := m.ListProfiles(m.Ctx, new(pb.ListProfilesRequest))
	expect.NoError(t, err)
	expect.Equal(t, "profiles", listed.GetProfiles(), []*pb.Profile{
		{Agent: codex}, {Agent: claude},
		{Agent: codex, Name: "work", Directory: m.Home},
		{Agent: claude, Name: "work", Directory: filepath.Join(m.Dir().Profiles(), "claude", "work")},
	})
}

func TestAProfileServesItsSessionsAndOutlastsThem(t *testing.T) {
	m := inprocess.Start(t)
	create := &pb.CreateSessionRequest{ProjectDirectory: m.Project, Agent: codex, Profile: "work"}
	expect.Equal(t, "before it is added", expect.Reason(m.CreateSession(m.Ctx, create)), "PROFILE_NOT_FOUND")
	added, err := m.AddProfile(m.Ctx, &pb.AddProfileRequest{Agent: codex, Name: "work"})
	expect.NoError(t, err)
	_, err = m.UpdateProfile(m.Ctx, &pb.UpdateProfileRequest{Agent: codex, Name: "work", PreferEnvironment: new(true)})
	expect.NoError(t, err)
	created, err := m.CreateSession(m.Ctx, create)
	expect.NoError(t, err)
	s := m.Session(created.GetSession().GetId())
	s.Play()
	target, folder := m.Agent.Received()[0].GetTarget(), added.GetProfile().GetDirectory()
	expect.Equal(t, "the run's target", []any{target.GetProfileDirectory(), target.GetPreferEnvironment()}, []any{folder, true})

	remove := func(name string) string {
		return expect.Reason(m.RemoveProfile(m.Ctx, &pb.RemoveProfileRequest{Agent: codex, Name: name}))
	}
	s.Update(&pb.UpdateSessionRequest{Archived: new(true)})
	expect.Equal(t, "with an archived session", remove("work"), "PROFILE_IN_USE")
	deleteSession(t, m, s)
	expect.Equal(t, "with none", remove("work"), "")
	expect.Equal(t, "again", remove("work"), "PROFILE_NOT_FOUND")
	expect.Equal(t, "the default", remove("default"), "PROFILE_IN_USE")
	expect.Equal(t, "its folder stays", m.Exists(folder), true)
}

func TestALimitReadingIsStoredWhenItChanges(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	for _, percent := range []int{10, 10, 30} {
		s.Play(model.Step{Text: "Done.", UsedPercent: percent})
	}
	for latest, want := range map[bool][]float64{false: {10, 30}, true: {30}} {
		listed, err := m.ListLimitReadings(m.Ctx, &pb.ListLimitReadingsRequest{Latest: latest})
		expect.NoError(t, err)
		var percents []float64
		for _, reading := range listed.GetReadings() {
			percents = append(percents, reading.GetUsedPercent())
		}
		expect.Equal(t, fmt.Sprint("only the latest: ", latest), percents, want)
	}
}
