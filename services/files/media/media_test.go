package media_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/homebase/homebase/services/files/confine"
	"github.com/homebase/homebase/services/files/media"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

func TestCacheStaysWithinItsBound(t *testing.T) {
	var picture bytes.Buffer
	expect.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 9, 9))))
	root, folder, limit := t.TempDir(), t.TempDir(), 5*picture.Len()
	cache, err := media.NewCache(folder, int64(limit))
	expect.NoError(t, err)
	for i := range 20 {
		name := strconv.Itoa(i)
		expect.NoError(t, rig.WriteFile(filepath.Join(root, name), picture.String()))
		source, err := confine.Scope{Root: root}.OpenFile(name)
		expect.NoError(t, err)
		expect.Equal(t, "reason", expect.Reason(cache.Block(t.Context(), source, new(pb.ReadMediaRenditionRequest))), "")
		expect.NoError(t, source.Close())
	}
	kept, err := os.ReadDir(folder)
	expect.NoError(t, err)
	if len(kept) == 0 || len(kept)*picture.Len() > limit {
		t.Errorf("%d renditions of about %d bytes are kept under a limit of %d", len(kept), picture.Len(), limit)
	}
}
