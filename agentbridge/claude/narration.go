package claude

import (
	"encoding/base64"

	"google.golang.org/protobuf/encoding/protowire"
)

// updatesDisplay is how Claude asks for thinking, unless the user wants summaries. The
// model's reasoning then comes back empty, and its notes between tool calls come as
// thinking blocks. Those are narration, which Claude's terminal shows as a reply.
const updatesDisplay = "updates"

// isNarration reads a thinking block's kind from its signature, as Claude does. A live
// message lists such blocks, but a transcript has nothing else to tell them by.
func isNarration(signature string) bool {
	const envelope, header, kind = 2, 1, 8
	message, err := base64.StdEncoding.DecodeString(signature)
	return err == nil && string(bytesField(bytesField(bytesField(message, envelope), header), kind)) == "narration"
}

// bytesField returns nil unless a protobuf message has the field.
func bytesField(message []byte, wanted protowire.Number) []byte {
	for {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return nil
		}
		if number == wanted && kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):])
			return value
		}
		message = message[length:]
	}
}
