package media

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// ClearRenditions implements RenditionService. It waits for conversions that are under way.
func (c *Cache) ClearRenditions(context.Context, *pb.ClearRenditionsRequest) (*pb.ClearRenditionsResponse, error) {
	c.adding.Lock()
	defer c.adding.Unlock()
	entries, err := os.ReadDir(c.folder)
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(c.folder, entry.Name())))
	}
	return new(pb.ClearRenditionsResponse), err
}
