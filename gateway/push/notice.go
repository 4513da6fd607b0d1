package push

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// noticeLifetime is how long an event is news, here and at the push service.
const noticeLifetime = 24 * time.Hour

// A notice is one thing to tell.
type notice struct {
	// id is the same in every life of the gateway.
	id string
	// A notice takes the place of an earlier one on its subject.
	subject     string
	sessionID   string
	title, body string
	// at is when it happened. A request has no such time: it is news while it waits.
	at time.Time
}

func (n notice) isRequest() bool { return n.at.IsZero() }

// topic tells the push service which notices belong together, and nothing else. It
// has the 32 characters that RFC 8030 allows.
func (n notice) topic() string {
	sum := sha256.Sum256([]byte(n.subject))
	return base64.RawURLEncoding.EncodeToString(sum[:24])
}

// payload is what web/src/push/push.worker.ts reads. It fits a record even if JSON spends
// six bytes on every character.
func (n notice) payload() ([]byte, error) {
	return json.Marshal(struct {
		ID        string `json:"id"`
		Tag       string `json:"tag"`
		SessionID string `json:"sessionId"`
		Title     string `json:"title"`
		Body      string `json:"body"`
	}{n.id, n.topic(), n.sessionID, truncate(n.title, 60), truncate(n.body, 200)})
}

func truncate(text string, characters int) string {
	if start := fmt.Sprintf("%.*s", characters, text); start != text {
		return start + "…"
	}
	return text
}

func testNotice() notice {
	return notice{id: rand.Text(), subject: "test", title: "Homebase", body: "Notifications work."}
}

func pairingNotices(devices []*pb.Device) (notices []notice) {
	for _, device := range devices {
		notices = append(notices, notice{
			id: device.GetId(), subject: device.GetId(), title: "A new device was paired", body: device.GetName(), at: device.GetPairedAt().AsTime(),
		})
	}
	return notices
}

// sessionNotices quote no command, path or error, since a locked screen shows them.
func sessionNotices(session *pb.Session) (notices []notice) {
	id, title := session.GetId(), cmp.Or(session.GetTitle(), "Homebase")
	event := func(subject, body string, at time.Time) {
		if time.Since(at) < noticeLifetime {
			notices = append(notices, notice{fmt.Sprint(subject, "@", at.UnixMicro()), subject, id, title, body, at})
		}
	}
	if text := session.GetNotification(); text != "" {
		event(id+"/notification", text, session.GetNotifiedAt().AsTime())
	}
	continues := session.GetActiveRun() != nil || session.GetQueuedCount() > 0 && !session.GetQueueHeld()
	// The user has been here since, as when they bring back a run from the agent's own terminal.
	known := session.GetActiveAt().AsTime().After(session.GetLastRunEndedAt().AsTime()) && session.GetQueuedCount() == 0
	if ending := runEndText(session.GetLastRunEnd()); ending != "" && !continues && !known {
		event(id, ending, session.GetLastRunEndedAt().AsTime())
	}
	for _, request := range session.GetPendingRequests() {
		notices = append(notices, notice{id: request.GetId(), subject: id, sessionID: id, title: title, body: requestText(request)})
	}
	return notices
}

// runEndText returns "" for a run that the user stopped.
func runEndText(end *pb.RunEnd) string {
	switch end.GetOutcome() {
	case pb.RunOutcome_RUN_OUTCOME_SUCCEEDED:
		return "The agent is done."
	case pb.RunOutcome_RUN_OUTCOME_FAILED:
		return "The run failed."
	case pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT:
		if end.GetRateLimited() {
			return "The model's provider got too many requests."
		}
		return "The agent has reached its usage limit."
	default:
		return ""
	}
}

func requestText(request *pb.Request) string {
	if asked := request.GetQuestionnaire().GetElicitation(); asked != nil {
		return "The MCP server " + asked.GetServer() + " has a question."
	}
	switch request.GetSubject().(type) {
	case *pb.Request_Questionnaire:
		return "The agent has a question."
	case *pb.Request_Plan:
		return "A plan waits for your approval."
	default:
		return "The agent needs your approval."
	}
}
