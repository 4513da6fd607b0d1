package agent

import (
	"slices"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// maxImageBytes bounds the images of one message. Both agents scale them down for
// the model, but hold them in memory first.
const maxImageBytes = 32 << 20

// Prompt returns a message's text with the paths of its attachments, and those of
// them that the model should also be shown as images.
func Prompt(spec *pb.RunSpec) (text string, images []*pb.Attachment) {
	if len(spec.GetAttachments()) == 0 {
		return spec.GetText(), nil
	}
	lines := []string{spec.GetText(), "", "The user attached these files:"}
	room := int64(maxImageBytes)
	for _, attachment := range spec.GetAttachments() {
		lines = append(lines, "- "+attachment.GetPath())
		viewable := slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, attachment.GetMimeType())
		if viewable && attachment.GetByteCount() <= room {
			images = append(images, attachment)
			room -= attachment.GetByteCount()
		}
	}
	return strings.TrimLeft(strings.Join(lines, "\n"), "\n"), images
}
