package rig

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
)

// Build compiles one of the repository's programs, such as "./test/systemd", to a path.
func Build(ctx context.Context, program, path string, flags ...string) error {
	args := slices.Concat([]string{"build", "-o", path}, flags, []string{program})
	build := exec.CommandContext(ctx, "go", args...)
	build.Dir = Repository()
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", program, err, output)
	}
	return nil
}

// BuildHomebase compiles Homebase into a folder, with the race detector if this program
// has it.
func BuildHomebase(ctx context.Context, folder string, flags ...string) (binary string, err error) {
	binary = filepath.Join(folder, "homebase")
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	return binary, Build(ctx, "./cli/homebase", binary, append(flags, fmt.Sprint("-race=", race), "-ldflags=-w")...)
}

// RaceReports returns the files in which the world's processes have reported data races.
func (w *World) RaceReports() []string {
	reports, _ := filepath.Glob(w.raceLog() + ".*") // The pattern is sound.
	return reports
}

func (w *World) raceLog() string { return filepath.Join(w.Root, "race") }
