package site

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/rig"
	"github.com/homebase/homebase/test/soak/record"
)

// SlowFilter is what Git runs for the second of three files while checkouts are slow.
const SlowFilter = "sleep 600"

// Repository returns the folder of a second project, from which worktrees are made.
// Their set-up appends all its files to one named "set-up".
func (s *Site) Repository() string { return filepath.Join(s.Root, "repository") }

func (s *Site) slowFlag() string { return filepath.Join(s.Root, "slow") }

// SlowCheckouts makes each checkout that begins hang, until end is called.
func (s *Site) SlowCheckouts() (end func() error, err error) {
	return func() error { return os.Remove(s.slowFlag()) }, rig.WriteFile(s.slowFlag(), "")
}

func (s *Site) addRepository(ctx context.Context) error {
	files := map[string]string{"a": record.Tree[:1], "b": record.Tree[1:2], "c": record.Tree[2:], ".gitattributes": "b filter=slow"}
	for name, content := range files {
		if err := rig.WriteFile(filepath.Join(s.Repository(), name), content); err != nil {
			return err
		}
	}
	err := s.inRepository(ctx,
		[]string{"git", "init"},
		[]string{"git", "add", "."},
		[]string{"git", "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "--message=Start"},
		[]string{"git", "config", "filter.slow.smudge", fmt.Sprintf("test ! -e %q || %s; cat", s.slowFlag(), SlowFilter)},
	)
	if err != nil {
		return err
	}
	if _, err := s.AddProject(ctx, &pb.AddProjectRequest{Directory: s.Repository()}); err != nil {
		return err
	}
	return s.inRepository(ctx, []string{s.Binary, "trust"}, []string{s.Binary, "project", "set", "--setup", "cat a b c >> set-up"})
}

func (s *Site) inRepository(ctx context.Context, commands ...[]string) error {
	for _, words := range commands {
		command := s.Command(ctx, words[0], words[1:]...)
		command.Dir = s.Repository()
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%q: %w: %s", words, err, output)
		}
	}
	return nil
}
