package agent

import (
	"slices"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Clear describes the one command that agentbridge runs itself. The agents' own
// would change the conversation's id where a crash could lose it.
func Clear() *pb.SlashCommand {
	return &pb.SlashCommand{Name: "clear", Aliases: []string{"new", "reset"}, Description: "Start a new conversation in this session"}
}

// NamesClear reports whether a name is one of Clear's.
func NamesClear(name string) bool {
	return name == Clear().GetName() || slices.Contains(Clear().GetAliases(), name)
}

// Clears reports whether a message is Clear and no more. "/new tests, please" is
// text.
func Clears(spec *pb.RunSpec) bool {
	name, arguments, _ := api.SlashCommand(spec.GetText())
	return NamesClear(name) && arguments == "" && len(spec.GetAttachments()) == 0
}
