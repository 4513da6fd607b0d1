package faults

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/soak/record"
)

// The targets of a removal.
const (
	dataFolder = "the data folder"
	sockets    = "the sockets"
	appData    = "appdata.db"
)

var databases = map[string]string{"outbox": appData, "artifacts": "artifacts.db", "files": "files.db", "gateway": "gateway.db"}

// protect makes a service's database read-only, which the service's next process will meet.
// Undoing that waits until one has.
func (in *Injector) protect(ctx context.Context, service string) (undo func() error, err error) {
	path := in.Dir().Data(databases[service])
	before := in.service(ctx, service).GetRestarts()
	return func() error {
		in.Await(ctx, service+" to open its database", func() bool {
			now := in.service(ctx, service)
			return now.GetRestarts() > before && now.GetHealthy() || now.GetRestarts() > before+1
		})
		return os.Chmod(path, 0o600)
	}, os.Chmod(path, 0o400)
}

// service returns nil if the mesh does not answer.
func (in *Injector) service(ctx context.Context, name string) *pb.ServiceStatus {
	status, _ := in.GetStatus(ctx, new(pb.GetStatusRequest))
	if i := slices.IndexFunc(status.GetServices(), func(s *pb.ServiceStatus) bool { return s.GetName() == name }); i >= 0 {
		return status.GetServices()[i]
	}
	return nil
}

// remove moves something away, and back once the mesh has stopped. It must do so by itself,
// since `down` either is not run or has no socket to ask.
func (in *Injector) remove(ctx context.Context, target string, fault *record.Fault) error {
	path := map[string]string{dataFolder: string(in.Dir()), sockets: in.Dir().Run(""), appData: in.Dir().Data(appData)}[target]
	away := filepath.Join(in.Root, "moved")
	return in.Traffic.SubmitDuring(ctx, func(submit func()) error {
		defer in.ExpectAnyError()()
		return in.Restart(ctx, func() error {
			if err := os.Rename(path, away); err != nil {
				return err
			}
			gone := time.Now()
			submit()
			if target != appData {
				if err := in.Homebase(ctx, "down").Run(); err != nil {
					return err
				}
				fault.Survivors = len(slices.Concat(in.Find(servicePrefix), in.FindAgent("codex"), in.FindAgent("claude")))
			}
			in.Await(ctx, "the mesh to stop without "+target, func() bool { return len(in.Processes()) == 0 })
			if target != sockets {
				fault.NoStore = record.Span{From: gone, To: time.Now()}
			}
			return errors.Join(os.RemoveAll(path), os.Rename(away, path))
		})
	})
}
