package store

import (
	"context"
	"os"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// DefaultProfile is how a request names the profile whose name is empty.
const DefaultProfile = "default"

var agents = []pb.Agent{pb.Agent_AGENT_CODEX, pb.Agent_AGENT_CLAUDE}

// AddProfile records a profile, unless it is there already. Its folder is prepared
// only once nothing speaks against it.
func (s *Store) AddProfile(ctx context.Context, profile *pb.Profile, prepare func() error) error {
	return s.write(ctx, func(c *change) error {
		known, err := storedProfiles(c.Tx)
		if err != nil {
			return err
		}
		for _, other := range known {
			sameName, sameFolder := other.GetName() == ownName(profile.GetName()), oneFolder(other.GetDirectory(), profile.GetDirectory())
			switch {
			case other.GetAgent() != profile.GetAgent():
			case sameName && sameFolder:
				profile.Directory, profile.PreferEnvironment = other.GetDirectory(), other.GetPreferEnvironment()
				return prepare()
			case sameName:
				return fault.Conflict.Because(reason.ProfileExists, "There is a profile %s already.", profile.GetName())
			case sameFolder:
				return fault.Conflict.Because(reason.ProfileExists, "%s is the folder of the profile %s.", other.GetDirectory(), other.GetName())
			}
		}
		if err := prepare(); err != nil {
			return err
		}
		return c.Exec(`INSERT INTO profiles VALUES (?, ?, ?)`, profile.GetAgent(), profile.GetName(), profile.GetDirectory())
	})
}

// oneFolder sees through links, since two profiles in one folder could both write
// to a conversation.
func oneFolder(path, other string) bool {
	info, err := os.Stat(path)
	otherInfo, otherErr := os.Stat(other)
	return path == other || err == nil && otherErr == nil && os.SameFile(info, otherInfo)
}

// UpdateProfile changes the settings that the request sets.
func (s *Store) UpdateProfile(ctx context.Context, request *pb.UpdateProfileRequest) (*pb.UpdateProfileResponse, error) {
	return writeOnce(ctx, s, request, func(c *change) (*pb.UpdateProfileResponse, error) {
		profile, err := storedProfile(c.Tx, request.GetAgent(), request.GetName())
		if err != nil {
			return nil, err
		}
		if request.PreferEnvironment != nil {
			profile.PreferEnvironment = request.GetPreferEnvironment()
		}
		return &pb.UpdateProfileResponse{Profile: profile}, c.preferEnvironment(profile.GetAgent(), profile.GetName(), profile.GetPreferEnvironment())
	})
}

func (c *change) preferEnvironment(agent pb.Agent, name string, prefer bool) error {
	if prefer {
		return c.Exec(`INSERT OR IGNORE INTO environment_profiles VALUES (?, ?)`, agent, name)
	}
	return c.Exec(`DELETE FROM environment_profiles WHERE agent = ? AND name = ?`, agent, name)
}

// RemoveProfile forgets a profile that no session has, with its limit readings.
func (s *Store) RemoveProfile(ctx context.Context, request *pb.RemoveProfileRequest) (*pb.RemoveProfileResponse, error) {
	return writeOnce(ctx, s, request, func(c *change) (*pb.RemoveProfileResponse, error) {
		agent, name := request.GetAgent(), request.GetName()
		if name == DefaultProfile {
			return nil, fault.Conflict.Because(reason.ProfileInUse, "An agent's default profile cannot be removed.")
		}
		if _, err := storedProfile(c.Tx, agent, name); err != nil {
			return nil, err
		}
		users, err := sqlite.Value[int](c.QueryRow(`SELECT count(*) FROM sessions WHERE agent = ? AND profile = ?`, agent, name))
		if err != nil {
			return nil, err
		}
		if users > 0 {
			return nil, fault.Conflict.Because(reason.ProfileInUse, "The profile %s still has sessions (%d, counting archived ones). Delete them first.", name, users)
		}
		if err := c.Exec(`DELETE FROM limit_readings WHERE agent = ? AND profile = ?`, agent, name); err != nil {
			return nil, err
		}
		if err := c.preferEnvironment(agent, name, false); err != nil {
			return nil, err
		}
		return new(pb.RemoveProfileResponse), c.Exec(`DELETE FROM profiles WHERE agent = ? AND name = ?`, agent, name)
	})
}

// Profiles returns each agent's default profile, then those added.
func (s *Store) Profiles(ctx context.Context) ([]*pb.Profile, error) {
	return read(ctx, s, storedProfiles)
}

// Profile finds a profile by the name that a request gives it.
func (s *Store) Profile(ctx context.Context, agent pb.Agent, name string) (*pb.Profile, error) {
	return read(ctx, s, func(tx *sqlite.Tx) (*pb.Profile, error) { return storedProfile(tx, agent, name) })
}

// Target places a profile's agent in a workspace, which may be nil.
func Target(profile *pb.Profile, workspace *pb.Workspace) *pb.AgentTarget {
	return &pb.AgentTarget{
		Agent: profile.GetAgent(), ProfileDirectory: profile.GetDirectory(), PreferEnvironment: profile.GetPreferEnvironment(),
		Workspace: workspace,
	}
}

func ownName(name string) string {
	if name == DefaultProfile {
		return ""
	}
	return name
}

func storedProfiles(tx *sqlite.Tx) (profiles []*pb.Profile, err error) {
	for _, agent := range agents {
		profiles = append(profiles, &pb.Profile{Agent: agent})
	}
	added, err := sqlite.All(tx, func(row sqlite.Scanner) (*pb.Profile, error) {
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

func storedProfile(tx *sqlite.Tx, agent pb.Agent, name string) (*pb.Profile, error) {
	profiles, err := storedProfiles(tx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(profiles, func(p *pb.Profile) bool { return p.GetAgent() == agent && p.GetName() == ownName(name) })
	if i < 0 {
		return nil, fault.NotFound.Because(reason.ProfileNotFound, "There is no profile %s for that agent.", name)
	}
	return profiles[i], nil
}
