package agent

import (
	"slices"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// maxImageBytes bounds the images of one message. Both agents scale them down for
// the model, but hold them in memory first.
const maxImageBytes = 32 << 20

// Prompt returns a turn's text with the paths of its attachments, and those of
// them that the model should also be shown as images.
func Prompt(turn *pb.RunSpec) (text string, images []*pb.Attachment) {
	if len(turn.GetAttachments()) == 0 {
		return turn.GetText(), nil
	}
	list, room := "The user attached these files:", int64(maxImageBytes)
	for _, attachment := range turn.GetAttachments() {
		list += "\n- " + attachment.GetPath()
		viewable := slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, attachment.GetMimeType())
		if viewable && attachment.GetByteCount() <= room {
			images, room = append(images, attachment), room-attachment.GetByteCount()
		}
	}
	return strings.TrimLeft(turn.GetText()+"\n\n"+list, "\n"), images
}
