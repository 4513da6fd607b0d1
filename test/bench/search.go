package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/rig"
)

const (
	searchedMessages = 200_000
	wordsInMessage   = 40
	vocabularySize   = 20_000
	queryRounds      = 5
	// rareWords is the oldest message, so a search for one of them goes through all the rest.
	rareWords = "xylophone 龍鳳呈祥 กรุงเทพมหานคร"
)

// A language makes up text in which, as in real text, a few words are very common.
type language struct {
	words     []string // the most common first
	separator string
}

func newLanguage(random *rand.Rand, letters []string, maxLetters int, separator string) language {
	l := language{separator: separator}
	choice := rand.NewZipf(random, 1.1, 4, uint64(len(letters)-1))
	for range vocabularySize {
		var word strings.Builder
		for range 2 + random.IntN(maxLetters-1) {
			word.WriteString(letters[choice.Uint64()])
		}
		l.words = append(l.words, word.String())
	}
	return l
}

func (l language) message(choice *rand.Zipf) string {
	words := make([]string, wordsInMessage)
	for i := range words {
		words[i] = l.words[choice.Uint64()]
	}
	return strings.Join(words, l.separator)
}

// measureSearch searches messages of which a third each are like English, Chinese and Thai.
func measureSearch(ctx context.Context, world *rig.World) (figures []figure, _ error) {
	m, err := startMesh(ctx, world)
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(1, 2))
	var han []string
	for r := '一'; len(han) < 3000; r++ {
		han = append(han, string(r))
	}
	english := newLanguage(random, strings.Split("etaoinshrdlcumwfgypbvk", ""), 8, " ")
	chinese := newLanguage(random, han, 3, "")
	thai := newLanguage(random, strings.Fields("น ร ก ง ม อ ย ว ด ท ห กา มา ที่ ไม่ เป็ รุ เท พ หา ค ได้ ให้ จะ ว่า มี"), 4, "")
	choice := rand.NewZipf(random, 1.1, 2, vocabularySize-1)
	written, err := writeTranscript(world, func(t *transcript) {
		t.say("user", rareWords)
		for t.rows < searchedMessages {
			t.say("user", []language{english, chinese, thai}[t.rows%3].message(choice))
		}
	})
	if err != nil {
		return nil, err
	}
	if _, err := (&importBench{mesh: m}).importSession(ctx, written); err != nil {
		return nil, err
	}

	for _, c := range []struct {
		name, query string
		found       bool
	}{
		{"a common word", english.words[0], true},
		{"a rare word", "xylophone", true},
		{"a rare word and one letter", "xylophone e", false},
		{"a common Chinese character", han[0], true},
		{"a rare Chinese character", "鳳", true},
		{"a common Chinese word", chinese.words[0], true},
		{"a rare Chinese word", "呈祥", true},
		{"common Chinese characters in a rare order", strings.Repeat(han[0]+han[1]+han[2], 4), false},
		{"a common Thai word", thai.words[0], true},
		{"a rare Thai word", "กรุงเทพมหานคร", true},
		{"common words that never meet", chinese.words[0] + " " + thai.words[0] + " " + english.words[0], false},
	} {
		ours, scan, err := alternate(queryRounds, m.searching(ctx, c.query, c.found), scanning(ctx, written.path, c.query))
		if err != nil {
			return nil, fmt.Errorf("search for %s: %w", c.name, err)
		}
		figures = append(figures, figure{"CPU to search 200,000 messages for " + c.name, "ms", ours, scan, "grep -cF on their transcript", atMost(100, "ms")})
	}
	return figures, nil
}

// searching samples the processor time that the whole mesh spends on a search.
func (m *mesh) searching(ctx context.Context, query string, wantHits bool) sampler {
	return func() (float64, error) {
		before, beforeErr := readActivity(m.pids())
		found, err := m.SearchSessions(ctx, &pb.SearchSessionsRequest{Query: query})
		after, afterErr := readActivity(m.pids())
		if err == nil && wantHits != (len(found.GetHits()) > 0) {
			err = fmt.Errorf("there were %d hits", len(found.GetHits()))
		}
		return after.milliseconds - before.milliseconds, errors.Join(beforeErr, err, afterErr)
	}
}

func scanning(ctx context.Context, path, text string) sampler {
	return func() (float64, error) {
		grep := exec.CommandContext(ctx, "grep", "-cF", text, path)
		// With its output discarded, grep would stop at the first match.
		count, err := grep.Output()
		if err != nil && string(count) != "0\n" {
			return 0, err
		}
		return (grep.ProcessState.UserTime() + grep.ProcessState.SystemTime()).Seconds() * 1000, nil
	}
}
