// Package transcript reads the files in which Claude Code saves conversations. It
// keeps an index of offsets for each, so a read costs only the lines that it needs.
package transcript

import (
	"context"
	"errors"
	"os"
	"sync"
	"syscall"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	maxIndexes = 256
	// maxEntries bounds all indexes together, at about 250 bytes an entry. The latest
	// is kept however large it is.
	maxEntries = 250_000
)

// A Cache holds the indexes of the transcripts that were opened last.
type Cache struct {
	mu      sync.Mutex
	indexes *simplelru.LRU[string, *index]
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	indexes, _ := simplelru.NewLRU[string, *index](maxIndexes, nil) // Only a size below 1 fails.
	return &Cache{indexes: indexes}
}

// Open returns a transcript as it is now.
func (c *Cache) Open(ctx context.Context, path string) (*File, error) {
	file, _, err := open(path) // update measures it under the index's lock.
	if err != nil {
		return nil, err
	}
	x := c.indexOf(path)
	x.mu.Lock()
	defer x.mu.Unlock()
	if err := x.update(ctx, file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	c.weigh(x)
	return &File{file: file, entries: x.entries, byUUID: x.byUUID, mu: &x.mu}, nil
}

func (c *Cache) indexOf(path string) *index {
	c.mu.Lock()
	defer c.mu.Unlock()
	x, ok := c.indexes.Get(path)
	if !ok {
		x = new(index)
		c.indexes.Add(path, x)
	}
	return x
}

func (c *Cache) weigh(x *index) {
	c.mu.Lock()
	defer c.mu.Unlock()
	x.weight = len(x.entries)
	total := 0
	for _, other := range c.indexes.Values() {
		total += other.weight
	}
	for total > maxEntries && c.indexes.Len() > 1 {
		_, oldest, _ := c.indexes.RemoveOldest()
		total -= oldest.weight
	}
}

// open does not wait for a writer, should the path be a pipe.
func open(path string) (*os.File, os.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}
