// Package media makes forms of images, audio and video that suit a screen, and
// keeps the latest within a bound.
package media

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/singleflight"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/confine"
	"github.com/homebase/homebase/services/files/content"
)

const (
	streamBlockBytes = 1 << 20
	maxSourceBytes   = 1 << 30
	// CacheBytes is the usual bound on a cache.
	CacheBytes = 512 << 20
)

// A Cache is a folder of renditions.
type Cache struct {
	folder string
	limit  int64
	// making has one conversion serve all who ask for the same rendition.
	making singleflight.Group
	// Images are decoded one at a time, since each may take hundreds of MiB.
	decoding sync.Mutex
	// adding is shared by all conversions, and keeps them out while the cache is cleared.
	adding sync.RWMutex
}

// NewCache returns a cache that holds at most limit bytes, and its newest entry.
func NewCache(folder string, limit int64) (*Cache, error) {
	return &Cache{folder: folder, limit: limit}, os.MkdirAll(folder, 0o700)
}

// A recipe says how a source is to be served.
type recipe struct {
	mimeType   string
	blockBytes int64
	// convert is nil for a source that is fine as it is.
	convert func(ctx context.Context, source *confine.File, into *os.File) error
}

// Block reads a block of a source's rendition.
func (c *Cache) Block(ctx context.Context, source *confine.File, request *pb.ReadMediaRenditionRequest) (*pb.ReadMediaRenditionResponse, error) {
	r, err := c.recipeFor(source, request)
	if err != nil {
		return nil, err
	}
	file := source
	if r.convert != nil {
		name := content.Version(source.Path, source.Info)
		if request.GetFullSize() {
			name += "-full"
		}
		file, err = c.open(ctx, source, r, name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
	}
	b, err := content.Block(ctx, file, request.GetOffset(), r.blockBytes, request.GetContentVersion())
	if err != nil {
		return nil, err
	}
	return &pb.ReadMediaRenditionResponse{
		Offset: b.GetOffset(), NextOffset: b.NextOffset, Data: b.GetData(), ByteCount: b.GetByteCount(), ContentVersion: b.GetContentVersion(),
		ModifiedAt: timestamppb.New(source.Info.ModTime()), MimeType: r.mimeType, OriginalByteCount: source.Info.Size(),
	}, nil
}

func (c *Cache) recipeFor(source *confine.File, request *pb.ReadMediaRenditionRequest) (recipe, error) {
	extension := strings.ToLower(filepath.Ext(source.Path))
	if mimeType, ok := streamTypes[extension]; ok {
		return streamRecipe(source, mimeType, request.GetTranscode())
	}
	if err := checkSize(source, maxSourceBytes); err != nil {
		return recipe{}, err
	}
	if mimeType, ok := unconvertedImages[extension]; ok {
		return recipe{mimeType, content.BlockBytes, nil}, nil
	}
	return c.imageRecipe(source, request.GetFullSize())
}

func checkSize(source *confine.File, limit int64) error {
	if source.Info.Size() > limit {
		return fault.Rejected.Because(reason.MediaTooLarge, "%s is larger than %s, the most that can be converted. Download it instead.",
			filepath.Base(source.Path), humanize.IBytes(uint64(limit)))
	}
	return nil
}

func (c *Cache) open(ctx context.Context, source *confine.File, r recipe, name string) (*confine.File, error) {
	path := filepath.Join(c.folder, name)
	_, err, _ := c.making.Do(path, func() (any, error) {
		if _, err := os.Stat(path); err == nil {
			return nil, nil
		}
		// Others may be waiting for it too.
		return nil, c.add(context.WithoutCancel(ctx), source, r, path)
	})
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, confine.ErrChanged // It has been evicted already.
	}
	info, err := file.Stat()
	return &confine.File{File: file, Path: path, Info: info}, err
}

func (c *Cache) add(ctx context.Context, source *confine.File, r recipe, path string) error {
	c.adding.RLock()
	defer c.adding.RUnlock()
	defer debug.FreeOSMemory()
	staged, err := os.CreateTemp(c.folder, "staged")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	if err := errors.Join(r.convert(ctx, source, staged), staged.Sync(), staged.Close()); err != nil {
		return err
	}
	after, err := source.Stat()
	if err != nil || content.Version(source.Path, after) != content.Version(source.Path, source.Info) {
		return confine.ErrChanged
	}
	if err := os.Rename(staged.Name(), path); err != nil {
		return err
	}
	return c.evict()
}

// evict removes the oldest files first, including any that a crash left.
func (c *Cache) evict() error {
	entries, err := os.ReadDir(c.folder)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var held int64
	for i, file := range files {
		held += file.Size()
		if held > c.limit && i > 0 {
			_ = os.Remove(filepath.Join(c.folder, file.Name())) // Another call may have.
		}
	}
	return err
}

func unreadable(source *confine.File, cause any) error {
	return fault.Rejected.Because(reason.MediaUnreadable, "%s could not be decoded: %.300v", filepath.Base(source.Path), cause)
}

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
