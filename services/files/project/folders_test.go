package project_test

import (
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/services/files/consent"
	"github.com/homebase/homebase/services/files/project"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

func TestPickerOnAMacLooksInsideDocumentsOnlyWhenAsked(t *testing.T) {
	userHome := t.TempDir()
	t.Setenv("HOME", userHome)
	for _, repository := range []string{"code", "Documents", "Documents/app"} {
		expect.NoError(t, rig.WriteFile(filepath.Join(userHome, repository, ".git/HEAD"), ""))
	}
	list := func(goos, directory string) []*pb.Folder {
		registry := project.NewRegistry(nil, home.Dir(t.TempDir()), consent.For(goos))
		listed, err := registry.ListFolders(t.Context(), &pb.ListFoldersRequest{Directory: directory})
		expect.NoError(t, err)
		return listed.GetFolders()
	}
	code := &pb.Folder{Name: "code", IsRepository: true}
	expect.Equal(t, "on Linux", list("linux", "~"), []*pb.Folder{code, {Name: "Documents", IsRepository: true}})
	expect.Equal(t, "on a Mac", list("darwin", "~"), []*pb.Folder{code, {Name: "Documents"}})
	expect.Equal(t, "inside", list("darwin", "~/Documents"), []*pb.Folder{{Name: "app", IsRepository: true}})
}
