package cli

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// AgentTitles names, for a sentence, the agents that have all of some capabilities. The
// conjunction goes before the last.
func AgentTitles(conjunction string, needed ...pb.Capability) string {
	var titles []string
	for _, agent := range registry.All() {
		lacks := func(capability pb.Capability) bool { return !slices.Contains(agent.Capabilities, capability) }
		if !slices.ContainsFunc(needed, lacks) {
			titles = append(titles, agent.Title)
		}
	}
	return english.WordSeries(titles, conjunction)
}

// AgentChoices offers, for a sentence, each way to give --agent.
func AgentChoices() string {
	var flags []string
	for _, agent := range registry.All() {
		flags = append(flags, "--agent "+agent.Name)
	}
	return english.WordSeries(flags, "or")
}
