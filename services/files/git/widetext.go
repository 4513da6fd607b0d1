package git

import (
	"bytes"
	"context"
	"io"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	linediff "github.com/rogpeppe/go-internal/diff"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/charset"
	"github.com/homebase/homebase/services/files/content"
)

// maxBinaryFiles bounds the runs of Git for a change to a whole folder of images.
const maxBinaryFiles = 100

// wideText compares files in UTF-16 or UTF-32, whose NUL bytes make Git take them for binary.
type wideText struct {
	repository Repository
	diff       *diff
	// committed is set if the new side is in the repository, and not on the disk.
	committed bool
	examined  int
}

// compare leaves a file binary unless both its sides are text, and a byte-order mark says that one is wide.
func (w *wideText) compare(ctx context.Context, header *gitdiff.File, file *pb.FileDiff) {
	w.examined++
	if w.examined > maxBinaryFiles {
		return
	}
	var before, after charset.Text
	isText := true
	switch {
	case header.IsDelete:
	case w.committed:
		after, isText = w.decode(w.blob(ctx, header.NewOIDPrefix))
	default:
		after, isText = w.decode(w.diff.readStart(header.NewName, content.MaxTextBytes+1))
	}
	if isText && !header.IsNew {
		before, isText = w.decode(w.blob(ctx, header.OldOIDPrefix))
	}
	if !isText || !isWide(before) && !isWide(after) {
		return
	}
	patch := linediff.Diff("old", []byte(before.Content), "new", []byte(after.Content))
	if start := bytes.Index(patch, []byte("@@ ")); start >= 0 {
		file.Binary = false
		file.Diff = string(patch[start:])
		file.Lossy = before.Lossy || after.Lossy
	}
}

func isWide(text charset.Text) bool { return text.Marked && text.Encoding != charset.UTF8 }

// blob reads one byte more than a text may have.
func (w *wideText) blob(ctx context.Context, id string) (data []byte, err error) {
	err = w.repository.stream(ctx, nil, []string{"cat-file", "blob", id}, func(stdout io.Reader) (err error) {
		data, err = io.ReadAll(io.LimitReader(stdout, content.MaxTextBytes+1))
		if len(data) > content.MaxTextBytes {
			return errEnough
		}
		return err
	})
	return data, err
}

// decode takes the result of a read. What could not be read is not text.
func (w *wideText) decode(data []byte, readErr error) (text charset.Text, isText bool) {
	if readErr != nil || len(data) > content.MaxTextBytes {
		return charset.Text{}, false
	}
	text, err := charset.Decode(data, w.diff.encoding)
	return text, err == nil && !content.IsBinary(text.Content)
}
