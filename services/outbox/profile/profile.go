// Package profile keeps the accounts under which agents run, each a config folder, and
// the readings of their usage limits.
package profile

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
)

const (
	// Default is how a request names the profile whose name is empty.
	Default = "default"
	// configFolderMark is a folder that the agents make when they first run. The files
	// service refuses the credentials beside it, so it must be there from the start.
	configFolderMark = "sessions"
)

// All returns each agent's default profile, then those added.
func All(tx *store.Tx) ([]*pb.Profile, error) {
	var profiles []*pb.Profile
	for _, agent := range registry.All() {
		profiles = append(profiles, &pb.Profile{Agent: agent.ID})
	}
	added, err := sqlite.All(tx.Tx, func(row sqlite.Scanner) (*pb.Profile, error) {
		p := new(pb.Profile)
		return p, row.Scan(&p.Agent, &p.Name, &p.Directory)
	}, `SELECT agent, name, directory FROM profiles ORDER BY agent, name`)
	if err != nil {
		return nil, err
	}
	profiles = append(profiles, added...)
	for _, p := range profiles {
		err := tx.QueryRow(`SELECT count(*) FROM environment_profiles WHERE agent = ? AND name = ?`, p.GetAgent(), p.GetName()).Scan(&p.PreferEnvironment)
		if err != nil {
			return nil, err
		}
	}
	return profiles, nil
}

// Find returns a profile by the name that a request or a session gives it.
func Find(tx *store.Tx, agent pb.Agent, name string) (*pb.Profile, error) {
	profiles, err := All(tx)
	if err != nil {
		return nil, err
	}
	for _, p := range profiles {
		if p.GetAgent() == agent && HasName(p, name) {
			return p, nil
		}
	}
	return nil, fault.NotFound.Because(reason.ProfileNotFound, "There is no profile %s for that agent.", name)
}

// HasName takes both spellings of the default profile's name.
func HasName(p *pb.Profile, name string) bool {
	return cmp.Or(p.GetName(), Default) == cmp.Or(name, Default)
}

// Target places a profile's agent in a workspace, which may be nil.
func Target(p *pb.Profile, workspace *pb.Workspace) *pb.AgentTarget {
	return &pb.AgentTarget{Agent: p.GetAgent(), ProfileDirectory: p.GetDirectory(), PreferEnvironment: p.GetPreferEnvironment(), Workspace: workspace}
}

// FindTarget is Find and then Target.
func FindTarget(ctx context.Context, db *store.DB, agent pb.Agent, name string, workspace *pb.Workspace) (*pb.AgentTarget, error) {
	return store.Read(ctx, db, func(tx *store.Tx) (*pb.AgentTarget, error) {
		p, err := Find(tx, agent, name)
		return Target(p, workspace), err
	})
}

// Add records a profile, unless it is there already. Without a folder of the user's
// choice, it gets one under parent.
func Add(tx *store.Tx, request *pb.AddProfileRequest, parent string) (*pb.Profile, error) {
	directory, err := configFolder(request, parent)
	if err != nil {
		return nil, err
	}
	known, err := All(tx)
	if err != nil {
		return nil, err
	}
	for _, other := range known {
		sameName := HasName(other, request.GetName())
		sameFolder := oneFolder(other.GetDirectory(), directory)
		switch {
		case other.GetAgent() != request.GetAgent():
		case sameName && sameFolder:
			return other, prepareFolder(directory)
		case sameName:
			return nil, fault.Conflict.Because(reason.ProfileExists, "There is a profile %s already.", request.GetName())
		case sameFolder:
			return nil, fault.Conflict.Because(reason.ProfileExists, "%s is the folder of the profile %s.", other.GetDirectory(), other.GetName())
		}
	}
	if err := prepareFolder(directory); err != nil {
		return nil, err
	}
	added := &pb.Profile{Agent: request.GetAgent(), Name: request.GetName(), Directory: directory}
	return added, tx.Exec(`INSERT INTO profiles VALUES (?, ?, ?)`, added.GetAgent(), added.GetName(), directory)
}

// configFolder keeps a given path as it is spelled, because on macOS Claude names
// its keychain entry after that.
func configFolder(request *pb.AddProfileRequest, parent string) (string, error) {
	if request.GetDirectory() == "" {
		return filepath.Join(parent, registry.Lookup(request.GetAgent()).Name, request.GetName()), nil
	}
	if info, err := os.Stat(request.GetDirectory()); err != nil || !info.IsDir() {
		return "", fault.NotFound.Because(reason.DirectoryNotFound, "There is no folder %s.", request.GetDirectory())
	}
	return filepath.Clean(request.GetDirectory()), nil
}

func prepareFolder(directory string) error {
	if err := os.MkdirAll(filepath.Join(directory, configFolderMark), 0o700); err != nil {
		return fault.Rejected.Because(reason.DirectoryNotWritable, "An agent must be able to write to its config folder: %v.", err)
	}
	return nil
}

// oneFolder sees through links, since two profiles in one folder could both write
// to a conversation.
func oneFolder(path, other string) bool {
	info, err := os.Stat(path)
	otherInfo, otherErr := os.Stat(other)
	return path == other || err == nil && otherErr == nil && os.SameFile(info, otherInfo)
}

// Update changes the settings that the request sets.
func Update(tx *store.Tx, request *pb.UpdateProfileRequest) (*pb.UpdateProfileResponse, error) {
	p, err := Find(tx, request.GetAgent(), request.GetName())
	if err != nil {
		return nil, err
	}
	if request.PreferEnvironment != nil {
		p.PreferEnvironment = request.GetPreferEnvironment()
	}
	statement := `DELETE FROM environment_profiles WHERE agent = ? AND name = ?`
	if p.GetPreferEnvironment() {
		statement = `INSERT OR IGNORE INTO environment_profiles VALUES (?, ?)`
	}
	return &pb.UpdateProfileResponse{Profile: p}, tx.Exec(statement, p.GetAgent(), p.GetName())
}

// Remove forgets a profile that no session has, with its limit readings.
func Remove(tx *store.Tx, request *pb.RemoveProfileRequest) (*pb.RemoveProfileResponse, error) {
	agent, name := request.GetAgent(), request.GetName()
	if name == Default {
		return nil, fault.Conflict.Because(reason.ProfileInUse, "An agent's default profile cannot be removed.")
	}
	if _, err := Find(tx, agent, name); err != nil {
		return nil, err
	}
	users, err := sqlite.Value[int](tx.QueryRow(`SELECT count(*) FROM sessions WHERE agent = ? AND profile = ?`, agent, name))
	if err != nil {
		return nil, err
	}
	if users > 0 {
		return nil, fault.Conflict.Because(reason.ProfileInUse, "The profile %s still has sessions (%d, counting archived ones). Delete them first.", name, users)
	}
	return new(pb.RemoveProfileResponse), tx.ExecEach([]string{
		`DELETE FROM limit_readings WHERE agent = ? AND profile = ?`,
		`DELETE FROM environment_profiles WHERE agent = ? AND name = ?`,
		`DELETE FROM profiles WHERE agent = ? AND name = ?`,
	}, agent, name)
}
