package media

import (
	"bufio"
	"context"
	"errors"
	"image"
	"image/color"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/kovidgoyal/imaging"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/confine"
	"github.com/homebase/homebase/services/files/content"
)

const (
	maxSide     = 2048
	maxPixels   = 120_000_000
	jpegQuality = 85
)

// unconvertedImages are the kinds that browsers show, and that have no decoder here or
// would lose by conversion.
var unconvertedImages = map[string]string{
	".svg": "image/svg+xml", ".apng": "image/apng", ".avif": "image/avif", ".ico": "image/x-icon", ".cur": "image/x-icon",
	".heic": "image/heic", ".heif": "image/heif", ".jxl": "image/jxl",
}

// The formats, as package image names them, that every browser shows, and those of them that can move.
var (
	browserFormats  = []string{"jpeg", "png", "gif", "webp", "bmp"}
	animatedFormats = []string{"gif", "webp"}
)

func fromStart(source *confine.File) io.ReadSeeker {
	return io.NewSectionReader(source, 0, source.Info.Size())
}

// imageRecipe reads only the header, so that a small file that claims a huge
// size costs nothing.
func (c *Cache) imageRecipe(source *confine.File, fullSize bool) (recipe, error) {
	header, format, err := image.DecodeConfig(bufio.NewReader(fromStart(source)))
	switch {
	case errors.Is(err, image.ErrFormat):
		return recipe{}, fault.Rejected.Because(reason.NotMedia, "%s is not an image, audio or video of a kind that Homebase knows.", filepath.Base(source.Path))
	case err != nil:
		return recipe{}, unreadable(source, err)
	case int64(header.Width)*int64(header.Height) > maxPixels:
		return recipe{}, fault.Rejected.Because(reason.MediaTooLarge, "%s has %d by %d pixels, and the limit is %d million. Download it instead.",
			filepath.Base(source.Path), header.Width, header.Height, maxPixels/1_000_000)
	case fullSize && slices.Contains(browserFormats, format):
		return recipe{"image/" + format, content.BlockBytes, nil}, nil
	case slices.Contains(animatedFormats, format) && max(header.Width, header.Height) <= maxSide:
		return recipe{"image/" + format, content.BlockBytes, nil}, nil // Converting would stop an animation.
	}

	// Photographs stay small, and anything else stays sharp and transparent.
	mimeType, encoding := "image/png", imaging.PNG
	if format == "jpeg" || header.ColorModel == color.YCbCrModel {
		mimeType, encoding = "image/jpeg", imaging.JPEG
	}
	return recipe{mimeType, content.BlockBytes, func(_ context.Context, source *confine.File, into *os.File) error {
		c.decoding.Lock()
		defer c.decoding.Unlock()
		// This also turns it upright. Other back ends would run programs.
		decoded, err := imaging.Decode(fromStart(source), imaging.Backends(imaging.GO_IMAGE))
		if err != nil {
			return unreadable(source, err)
		}
		if !fullSize {
			decoded = imaging.Fit(decoded, maxSide, maxSide, imaging.CatmullRom)
		}
		return imaging.Encode(into, decoded, encoding, imaging.JPEGQuality(jpegQuality))
	}}, nil
}
