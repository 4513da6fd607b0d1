package agent

import (
	"fmt"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/ansi"
	"github.com/homebase/homebase/internal/fault"
)

// Blocked is the error of a run whose message a hook kept from the model. The words are
// the hook's own, if it gave any. The run must not be Delivered.
func Blocked(words string) error {
	return fault.RunFailed.Because(reason.PromptBlocked, "%s", quoteHook("A hook blocked the message", words))
}

// SteerBlocked reports that a hook kept a steer from the model. Other ids are ignored.
func (r *Run) SteerBlocked(messageID, words string) {
	why := quoteHook("A hook blocked a steer", words)
	if r.settle(&pb.SteerSettled{MessageId: messageID, Delivery: pb.Delivery_DELIVERY_BLOCKED, Reason: why}) {
		r.Notice(why)
	}
}

// HookNotice says what any other hook did, as in "A Stop hook blocked: run the tests".
func HookNotice(event, verb, words string) string {
	return quoteHook(fmt.Sprintf("A %s hook %s", event, verb), words)
}

// quoteHook bounds the words, since a hook may print a whole build log.
func quoteHook(sentence, words string) string {
	words = strings.TrimSpace(ansi.Strip(words))
	if words == "" {
		return sentence + "."
	}
	if start := fmt.Sprintf("%.3000s", words); start != words {
		words = start + "…"
	}
	return sentence + ": " + Text([]byte(words))
}
