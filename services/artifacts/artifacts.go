// Package artifacts is the service that stores the bytes of sessions: what their
// commands printed, results and diffs too large for a row, and attachments.
package artifacts

import (
	"context"
	"fmt"
	"math"
	"net"
	"os"

	"github.com/dustin/go-humanize"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/services/artifacts/store"
)

const database = "artifacts.db"

// Check reads all of the service's database.
func Check(ctx context.Context, dir home.Dir) error {
	return store.Check(ctx, dir.Data(database))
}

// Serve runs the service until the context ends.
func Serve(ctx context.Context, dir home.Dir, listener net.Listener) error {
	limits := store.Limits{MaxOutputBytes: 1 << 30, MinFreeBytes: 1 << 30}
	for variable, limit := range map[string]*int64{"HOMEBASE_MAX_OUTPUT": &limits.MaxOutputBytes, "HOMEBASE_MIN_FREE": &limits.MinFreeBytes} {
		if text := os.Getenv(variable); text != "" {
			size, err := humanize.ParseBytes(text)
			if err != nil || size > math.MaxInt64 {
				return fmt.Errorf("%s is %q, which is not a size such as 500MiB", variable, text)
			}
			*limit = int64(size)
		}
	}
	outputs, err := store.Open(ctx, dir.Data(database), dir.Data("outputs"), dir.Attachments(), limits)
	if err != nil {
		return err
	}
	defer outputs.Close()

	server := rpc.NewServer(dir)
	pb.RegisterArtifactServiceServer(server, service{outputs})
	pb.RegisterAttachmentServiceServer(server, service{outputs})
	return rpc.Serve(ctx, server, listener)
}
