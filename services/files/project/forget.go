package project

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/files/realpath"
)

// FindProject returns the id of the project at a folder.
func (r *Registry) FindProject(ctx context.Context, request *pb.FindProjectRequest) (*pb.FindProjectResponse, error) {
	project, err := r.projectAt(ctx, request.GetDirectory())
	return &pb.FindProjectResponse{ProjectId: project.GetId()}, err
}

// projectAt includes removed projects.
func (r *Registry) projectAt(ctx context.Context, directory string) (*pb.Project, error) {
	for _, spelling := range r.spellings(ctx, directory) {
		project, err := scanProject(r.db.QueryRow(ctx, selectProjectAt, spelling))
		if !errors.Is(err, sql.ErrNoRows) {
			return project, err
		}
	}
	return nil, fault.NotFound.Because(reason.ProjectNotFound, "There is no project at %s. Name a project's main folder, as it was added.", directory)
}

// spellings returns the paths under which a folder may have been stored. Those that
// follow fewer links come first, since a link may stand where the folder was.
func (r *Registry) spellings(ctx context.Context, directory string) []string {
	directory = filepath.Clean(directory)
	if !r.canOpen(ctx, directory) {
		return []string{directory}
	}
	inRealParent := filepath.Join(realpath.Partial(filepath.Dir(directory)), filepath.Base(directory))
	return []string{directory, inRealParent, realpath.Partial(directory)}
}

// ForgetProject keeps the settings, but none that grants anything: whatever is at that
// path when it is added again may be another project.
func (r *Registry) ForgetProject(ctx context.Context, request *pb.ForgetProjectRequest) (*pb.ForgetProjectResponse, error) {
	defer r.recent.invalidate()
	return new(pb.ForgetProjectResponse), r.db.Write(ctx, func(tx *sqlite.Tx) error {
		project, err := loadProject(tx, request.GetProjectId())
		if fault.Is(err, fault.NotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		if defaults := project.GetSettings().GetDefaults(); defaults != nil {
			defaults.PermissionMode = pb.PermissionMode_PERMISSION_MODE_UNSPECIFIED
		}
		return tx.Exec(`UPDATE projects SET removed = 1, trust = ?, settings = ? WHERE id = ?`,
			pb.Trust_TRUST_UNSPECIFIED, sqlite.Proto(&project.Settings), project.GetId())
	})
}
