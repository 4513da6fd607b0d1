package agent

import (
	"slices"
	"sync"
)

// KnownProblems holds the lasting problems that each session has been told of. Agents
// report those again with every process or turn. The zero value is ready for use.
type KnownProblems struct {
	mu    sync.Mutex
	texts map[problemTopic][]string
}

type problemTopic struct{ sessionID, name string }

// replace returns the texts that the topic had before.
func (k *KnownProblems) replace(topic problemTopic, texts []string) []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	before := k.texts[topic]
	switch {
	case len(texts) == 0:
		delete(k.texts, topic)
	case k.texts == nil:
		k.texts = map[problemTopic][]string{topic: texts}
	default:
		k.texts[topic] = texts
	}
	return before
}

// add reports whether a text is new to a topic, which keeps only the latest.
func (k *KnownProblems) add(topic problemTopic, text string) bool {
	const remembered = 16
	k.mu.Lock()
	defer k.mu.Unlock()
	known := k.texts[topic]
	if slices.Contains(known, text) {
		return false
	}
	if k.texts == nil {
		k.texts = map[problemTopic][]string{}
	}
	k.texts[topic] = append(known[max(0, len(known)+1-remembered):], text)
	return true
}

// Forget drops all that is held for a session.
func (k *KnownProblems) Forget(sessionID string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for topic := range k.texts {
		if topic.sessionID == sessionID {
			delete(k.texts, topic)
		}
	}
}

// Problems states all that is wrong under a topic, which may be nothing. A problem gets a
// notice when it begins, and another only if it comes back after it has gone.
func (r *Run) Problems(topic string, texts ...string) {
	before := r.host.KnownProblems().replace(problemTopic{r.sessionID, topic}, texts)
	for i, text := range texts {
		if !slices.Contains(before, text) && !slices.Contains(texts[:i], text) {
			r.Notice(text)
		}
	}
}

// NoticeOnce is Notice for a problem that an agent may report at every step, and whose
// end it does not report.
func (r *Run) NoticeOnce(text string) {
	if r.host.KnownProblems().add(problemTopic{sessionID: r.sessionID}, text) {
		r.Notice(text)
	}
}
