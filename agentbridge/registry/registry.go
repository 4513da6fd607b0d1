// Package registry describes each agent once. It is plain data, so any part of Homebase
// may import it, and whatever lists agents or guards against them derives from it.
package registry

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// FollowUpDelay is how long after background work any agent may take to begin a run of
// its own in answer.
const FollowUpDelay = time.Second

// An Agent is all that Homebase knows of an agent without speaking its protocol.
type Agent struct {
	ID pb.Agent
	Program
	Capabilities []pb.Capability
	// Modes are in the order in which to offer them.
	Modes           []pb.PermissionMode
	ProjectSettings ProjectSettings
	Credentials     Credentials
	// HistoryFiles are the entries of its config folder that hold conversations.
	HistoryFiles []string
	// VariableFamilies are the first words of the variables that it reads, such as AWS.
	VariableFamilies []string
	// SandboxVariables are set for a command that may be in its sandbox.
	SandboxVariables []string
	// WindowAffixes is a regular expression for the parts of a usage window's name that
	// only repeat the agent or the window's length.
	WindowAffixes string
}

// A Program is an agent's executable.
type Program struct {
	// Name is its command, and its spelling in --agent. Title is its name for people.
	Name, Title string
	// Variable overrides the search for it.
	Variable string
	// Package is its name in npm.
	Package string
	// InstallFolder is where its own installer may put it, if that is no usual place.
	InstallFolder string
	// Tested and Oldest are the versions that the Makefile pins for the tests. One before
	// Oldest is refused.
	Tested, Oldest string
	// ProfileVariable names its config folder, which is otherwise Folder in the user's home.
	ProfileVariable, Folder string
	// ExitsAtEOF is set if closing its input ends it even in the middle of a run.
	ExitsAtEOF bool
}

// ProjectSettings are what a project can hold to make an agent run commands. The user
// must trust a project that has any.
type ProjectSettings struct {
	Files []string
	// Every entry of the Folders counts, unless it is among the Harmless.
	Folders, Harmless []string
}

// InFolder reports whether a path is an entry of one of the Folders.
func (s ProjectSettings) InFolder(path string) bool {
	return slices.Contains(s.Folders, filepath.Base(filepath.Dir(path)))
}

// Credentials says where an agent keeps its sign-in, which no client may read.
type Credentials struct {
	// Files are entries of its config folder, and HomeFiles of the user's home.
	Files, HomeFiles []string
	// Any folder can be a config folder, so the files must also be known by name. Patterns
	// match, in lower case, the names that nothing else uses. If projects use a name too,
	// FolderMarks tell a config folder by what else is in it.
	Patterns, FolderMarks []string
	// Variables outrank the sign-in, the first most.
	Variables []string
}

// All returns every agent, in the order of their IDs.
func All() []*Agent { return []*Agent{Codex, Claude} }

// Lookup returns nil if no agent has the ID.
func Lookup(id pb.Agent) *Agent {
	for _, agent := range All() {
		if agent.ID == id {
			return agent
		}
	}
	return nil
}

// Collect returns one field's values for all agents together, sorted and each once.
func Collect(field func(*Agent) []string) []string {
	var values []string
	for _, agent := range All() {
		values = append(values, field(agent)...)
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// ConfigFolder returns the folder that the program uses in a target.
func (p Program) ConfigFolder(target *pb.AgentTarget) string {
	return cmp.Or(target.GetProfileDirectory(), os.Getenv(p.ProfileVariable), p.usualFolder())
}

// Folders returns the config folders that need no profile: the usual one, and the one
// that the environment names.
func (p Program) Folders() []string {
	return slices.Compact([]string{p.usualFolder(), p.ConfigFolder(nil)})
}

func (p Program) usualFolder() string {
	userHome, _ := os.UserHomeDir()
	return filepath.Join(userHome, p.Folder)
}
