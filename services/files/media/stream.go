package media

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/confine"
)

const (
	maxTranscodeBytes = 256 << 20
	transcodeTimeout  = 40 * time.Second
	// containers leaves out playlists, which would have ffmpeg open other files.
	containers = "mov,matroska,avi,mpeg,asf,flv,ogg,mp3,wav,flac,aac,aiff,caf,amr"
)

var (
	streamTypes = map[string]string{
		".mp4": "video/mp4", ".m4v": "video/mp4", ".webm": "video/webm", ".mov": "video/quicktime", ".mkv": "video/x-matroska",
		".avi": "video/x-msvideo", ".mpg": "video/mpeg", ".mpeg": "video/mpeg", ".wmv": "video/x-ms-wmv", ".flv": "video/x-flv",
		".ogv": "video/ogg", ".3gp": "video/3gpp",
		".mp3": "audio/mpeg", ".m4a": "audio/mp4", ".wav": "audio/wav", ".flac": "audio/flac", ".ogg": "audio/ogg", ".oga": "audio/ogg",
		".opus": "audio/ogg", ".aac": "audio/aac", ".aif": "audio/aiff", ".aiff": "audio/aiff", ".caf": "audio/x-caf",
		".wma": "audio/x-ms-wma", ".amr": "audio/amr",
	}
	playable = []string{"video/mp4", "video/webm", "audio/mpeg", "audio/mp4", "audio/wav", "audio/flac", "audio/ogg", "audio/aac"}
)

func streamRecipe(source *confine.File, mimeType string, transcode bool) (recipe, error) {
	if !transcode && slices.Contains(playable, mimeType) {
		return recipe{mimeType, streamBlockBytes, nil}, nil
	}
	if err := checkSize(source, maxTranscodeBytes); err != nil {
		return recipe{}, err
	}
	if strings.HasPrefix(mimeType, "audio/") {
		return recipe{"audio/mp4", streamBlockBytes, ffmpeg("-vn")}, nil
	}
	const fit = "scale='min(1280,iw)':'min(1280,ih)':force_original_aspect_ratio=decrease:force_divisible_by=2"
	return recipe{"video/mp4", streamBlockBytes, ffmpeg("-vf", fit, "-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p")}, nil
}

func ffmpeg(options ...string) func(context.Context, *confine.File, *os.File) error {
	return func(ctx context.Context, source *confine.File, into *os.File) error {
		name := filepath.Base(source.Path)
		program, err := exec.LookPath("ffmpeg")
		if err != nil {
			return fault.Rejected.Because(reason.FFmpegMissing, "Playing %s needs ffmpeg, which is not installed. Install it, or download the file.", name)
		}
		ctx, cancel := context.WithTimeout(ctx, transcodeTimeout)
		defer cancel()
		// It gets the file that was checked, not a path to open again.
		command := exec.CommandContext(ctx, program, slices.Concat(
			[]string{"-nostdin", "-loglevel", "error", "-protocol_whitelist", "file", "-format_whitelist", containers, "-i", "/dev/fd/3"},
			options, []string{"-sn", "-c:a", "aac", "-movflags", "+faststart", "-f", "mp4", "-y", "file:" + into.Name()})...)
		command.ExtraFiles = []*os.File{source.File}
		output, err := command.CombinedOutput()
		switch {
		case ctx.Err() != nil:
			return fault.Rejected.Because(reason.TranscodeTimeout, "Converting %s took more than %s. Download it instead.", name, transcodeTimeout)
		case err != nil:
			return unreadable(source, strings.ToValidUTF8(strings.TrimSpace(string(output)), ""))
		default:
			return nil
		}
	}
}
