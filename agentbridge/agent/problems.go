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
