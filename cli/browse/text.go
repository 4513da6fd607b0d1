package browse

import (
	"context"
	"io"
	"path/filepath"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/charset"
)

func readText(ctx context.Context, c *client.Client, file *pb.ReadBinaryRequest, encoding string) (*pb.ReadContentResponse, error) {
	return c.ReadContent(ctx, &pb.ReadContentRequest{
		ProjectDirectory: file.GetProjectDirectory(), Path: file.GetPath(), AllowExternalFile: file.GetAllowExternalFile(), DecodeAs: encoding,
	})
}

// convert writes a file's text as UTF-8, unless that would lose some of it.
func convert(ctx context.Context, c *client.Client, file *pb.ReadBinaryRequest, encoding string, into io.Writer) (int64, error) {
	read, err := readText(ctx, c, file, encoding)
	if err != nil {
		return 0, err
	}
	if read.GetLossy() {
		text := charset.Text{Content: read.GetContent(), Encoding: read.GetEncoding(), Marked: read.GetByteOrderMark()}
		return 0, cli.NotInEncoding(filepath.Base(file.GetPath()), text)
	}
	written, err := io.WriteString(into, read.GetContent())
	return int64(written), err
}

// warnIfNotUTF8 explains the replacement characters that a terminal has been shown.
func warnIfNotUTF8(ctx context.Context, e *cli.Env, c *client.Client, file *pb.ReadBinaryRequest) {
	read, err := readText(ctx, c, file, "")
	if err == nil && (read.GetLossy() || read.GetEncoding() != charset.UTF8) {
		e.Err.Line(view.Yellow, "This text is not UTF-8. To read it, name its encoding with --encoding, such as latin1 or utf-16.")
	}
}
