package sandbox

import (
	"context"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/byterange"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/rpc"
)

var (
	errNoResource = fault.NotFound.Because(reason.ResourceNotFound, "This preview has no such file.")
	errChanged    = fault.Conflict.Because(reason.FileChanged, "File changed while loading. Open it again.")
)

// A resource is what the sandbox serves at a path.
type resource struct {
	*io.SectionReader
	// file is the content without what the sandbox adds.
	file io.ReaderAt
	// name is relative to the site's root.
	name, mimeType, version string
	modifiedAt              *timestamppb.Timestamp
}

// open applies every rule on paths, for HTTP and for ReadBlock alike.
func (s *Sandbox) open(ctx context.Context, id, decodedPath string) (*resource, error) {
	p, err := s.snapshot(id)
	if err != nil {
		return nil, err
	}
	name := path.Clean("./" + decodedPath)
	// The document itself may have a time of day in its name.
	if !wellFormed(decodedPath) && decodedPath != "/"+p.document {
		return nil, errNoResource
	}
	r, err := s.openFile(ctx, id, p.site, name)
	if name == "." || isFolder(err) {
		r, err = s.openFile(ctx, id, p.site, path.Join(name, index))
	}
	// A built site, such as Vite's in dist/, takes its own folder for the root.
	if fault.Is(err, fault.NotFound) && path.Base(p.document) == index && name != "." {
		r, err = s.openFile(ctx, id, p.site, path.Join(path.Dir(p.document), name))
	}
	// Whatever the reason for a refusal, the page learns nothing from it.
	if fault.Is(err, fault.NotFound, fault.Forbidden, fault.Rejected) {
		return nil, errNoResource
	}
	if err != nil {
		return nil, err
	}

	if r.mimeType == "text/html" {
		return r, s.inject(id, p, r)
	}
	if strings.HasPrefix(r.mimeType, "text/") {
		r.mimeType += "; charset=utf-8"
	}
	return r, nil
}

func (s *Sandbox) openFile(ctx context.Context, id string, site site, name string) (*resource, error) {
	if !site.allows(name) {
		return nil, errNoResource
	}
	request := &pb.ReadUnderRootRequest{Root: site.root, Path: name}
	read, err := s.files.ReadUnderRoot(ctx, request)
	if fault.Is(err, fault.NotFound) {
		s.noteRead(id, filepath.Join(site.root, name), "")
	}
	if err != nil {
		return nil, err
	}
	// A link with a harmless name may lead to a hidden file.
	if resolved, err := filepath.Rel(site.root, read.GetResolvedPath()); err != nil || !site.allows(resolved) {
		return nil, errNoResource
	}
	// The version covers the resolved path, so later blocks are of the same file.
	first := read.GetBlock()
	s.noteRead(id, filepath.Join(site.root, name), first.GetContentVersion())
	request.ContentVersion = first.GetContentVersion()
	file := &byterange.Blocks{Held: first.GetData(), Fetch: func(offset int64) ([]byte, error) {
		request.Offset = offset
		read, err := s.files.ReadUnderRoot(ctx, request)
		return read.GetBlock().GetData(), err
	}}
	return &resource{io.NewSectionReader(file, 0, first.GetByteCount()), file, name, first.GetMimeType(), first.GetContentVersion(), first.GetModifiedAt()}, nil
}

// ReadBlock returns a block of what HTTP would serve.
func (s *Sandbox) ReadBlock(ctx context.Context, request *pb.ReadHtmlPreviewResourceRequest) (*pb.ReadHtmlPreviewResourceResponse, error) {
	decoded, err := url.PathUnescape(request.GetPath())
	if err != nil {
		return nil, errNoResource
	}
	r, err := s.open(ctx, request.GetPreviewId(), decoded)
	if err != nil {
		return nil, err
	}
	offset := request.GetOffset()
	if offset > r.Size() || request.GetContentVersion() != "" && request.GetContentVersion() != r.version {
		return nil, errChanged
	}
	data := make([]byte, min(rpc.BlockBytes, r.Size()-offset))
	if n, err := r.ReadAt(data, offset); n < len(data) {
		return nil, err
	}
	mimeType, _, _ := strings.Cut(r.mimeType, ";")
	block := &pb.ReadHtmlPreviewResourceResponse{
		Offset: offset, Data: data, ByteCount: r.Size(), ContentVersion: r.version, ModifiedAt: r.modifiedAt, MimeType: mimeType, Path: r.name,
	}
	if next := offset + int64(len(data)); next < r.Size() {
		block.NextOffset = &next
	}
	return block, nil
}
