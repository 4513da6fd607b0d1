package child

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/ansi"
	"github.com/homebase/homebase/internal/fault"
)

const (
	versionTimeout = 10 * time.Second
	// sourceBuild is the version of a Codex that was built from its source, at any commit.
	sourceBuild = "0.0.0"
)

var versionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d+)\.(\d+)\.(\d+)(-[\w.]+)?`) })

// CheckVersion comes after the handshake and before any message. It takes the version that
// the agent gave there, or "" if it gave none or failed, and only then runs `--version`.
// An agent that is too old is killed, and the error says how to upgrade it.
func (p *Process) CheckVersion(ctx context.Context, reported string) (version string, err error) {
	version = reported
	if version == "" {
		version, _ = p.program.readVersion(ctx, p.target) // One that cannot be told is given a try.
	}
	if err := p.program.refuseOld(version); err != nil {
		p.Kill()
		return version, err
	}
	return version, nil
}

// readVersion returns "" if the program prints none.
func (p Program) readVersion(ctx context.Context, target *pb.AgentTarget) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	command, err := p.Command(ctx, target, "--version")
	if err != nil {
		return "", err
	}
	printed, err := command.Output()
	return findVersion(string(printed), p.Name), err
}

// findVersion looks only in lines that name the program, and from the end, since its
// launcher may print other versions first.
func findVersion(printed, name string) (version string) {
	for line := range strings.Lines(ansi.Strip(printed)) {
		versions := versionPattern().FindAllString(line, -1)
		if len(versions) > 0 && strings.Contains(strings.ToLower(line), name) {
			version = versions[len(versions)-1]
		}
	}
	return version
}

func (p Program) refuseOld(version string) error {
	if !older(version, p.Oldest) {
		return nil
	}
	path, _ := p.Locate()
	refusal := fault.RunFailed.Because(reason.AgentTooOld, "%s %s is too old: Homebase needs %s or later. Upgrade %s with `%s`.",
		p.Title, version, p.Oldest, cmp.Or(path, "it"), p.upgradeCommand(path))
	return tooOldError{refusal, version}
}

type tooOldError struct {
	error
	version string
}

func (e tooOldError) Unwrap() error { return e.error }

// older is false unless both are versions of releases. A prerelease comes before its release.
func older(version, than string) bool {
	a, b := versionNumbers(version), versionNumbers(than)
	return a != nil && b != nil && version != sourceBuild && slices.Compare(a, b) < 0
}

func versionNumbers(version string) []int {
	match := versionPattern().FindStringSubmatch(version)
	if match == nil {
		return nil
	}
	numbers := make([]int, 4)
	for i, digits := range match[1:4] {
		numbers[i], _ = strconv.Atoi(digits) // It saturates.
	}
	if prerelease := match[4]; prerelease != "" {
		numbers[3] = -1
	}
	return numbers
}
