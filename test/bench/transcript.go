package main

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/homebase/homebase/test/rig"
)

const (
	// One command in every longEvery bytes prints longBytes, all kept in the
	// transcript. That is the hard case: a side file would only need a seek.
	longEvery = 12 << 20
	longBytes = 3 << 20
)

type object = map[string]any

// A transcript is a made-up conversation in Claude's format.
type transcript struct {
	id, path string
	// rows is how many an import should make.
	rows     int
	longCall string

	directory string
	out       *bufio.Writer
	size      int
	parent    any
}

// writeTranscript saves what converse says where Claude would.
func writeTranscript(world *rig.World, converse func(*transcript)) (*transcript, error) {
	t := &transcript{id: uuid.NewString(), directory: world.Project}
	project := regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(world.Project, "-")
	t.path = filepath.Join(world.Home, ".claude", "projects", project, t.id+".jsonl")
	if err := os.MkdirAll(filepath.Dir(t.path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.Create(t.path)
	if err != nil {
		return nil, err
	}
	t.out = bufio.NewWriter(file)
	converse(t)
	// Synced, so that no import waits for these bytes to reach the disk.
	return t, errors.Join(t.out.Flush(), file.Sync(), file.Close())
}

// chat is so many short messages.
func chat(messages int) func(*transcript) {
	return func(t *transcript) {
		for t.rows < messages {
			t.say("user", fmt.Sprintf("Does test %06d pass?", t.rows))
			t.say("assistant", []object{{"type": "text", "text": numbered("Test %d passes now, and so do the others. ", 400)}})
		}
	}
}

// work is turns up to a size. Each reads a file, edits it and runs commands. Almost
// all of it is conversation, unlike a real transcript, of which an import can skip most.
func work(size int) func(*transcript) { return func(t *transcript) { t.work(size) } }

func (t *transcript) work(size int) {
	source, short, long := numbered("\tresult = append(result, \"item %d\") // One of many.\n", 6<<10), testLog(3<<10), testLog(longBytes)
	for turn, longs := 0, 0; t.size < size; turn++ {
		path := filepath.Join(t.directory, fmt.Sprintf("file%d.go", turn))
		t.say("user", fmt.Sprintf("Make the tests of package %d pass.", turn))
		t.say("assistant", []object{{"type": "text", "text": numbered("Step %d is to look at the code and see what fails. ", 400)}})
		t.call("Read", object{"file_path": path}, source, object{"type": "text", "file": object{"filePath": path, "content": source}})
		t.call("Edit", object{"file_path": path, "old_string": "item 1", "new_string": "item one"}, "The file has been updated.", object{
			"originalFile": source, "structuredPatch": []object{{"oldStart": 1, "oldLines": 1, "newStart": 1, "newLines": 1, "lines": []string{"-item 1", "+item one"}}},
		})
		t.call("Bash", object{"command": "go test ./..."}, short, object{"stdout": short, "stderr": ""})
		if t.size > longs*longEvery && t.size+longBytes < size {
			longs++
			t.longCall = t.call("Bash", object{"command": "go test -v ./..."}, long, object{"stdout": long[:30_000], "stderr": ""})
		}
		t.say("assistant", []object{{"type": "text", "text": numbered("Test %d passes now, and so do the others. ", 400)}})
	}
}

func testLog(size int) string {
	return numbered("ok  \texample.com/project/internal/package%d\t0.013s\n", size)
}

func numbered(format string, size int) string {
	var text strings.Builder
	for i := 1; text.Len() < size; i++ {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func (t *transcript) say(role string, content any) {
	t.rows++
	message := object{"role": role, "content": content}
	if role == "assistant" {
		message["id"], message["model"], message["usage"] = "msg_"+rand.Text(), "scripted", object{"input_tokens": 100, "output_tokens": 10}
	}
	t.write(object{"type": role, "message": message})
}

func (t *transcript) call(name string, input object, result string, outcome object) (id string) {
	id = "toolu_" + rand.Text()
	t.say("assistant", []object{{"type": "tool_use", "id": id, "name": name, "input": input}})
	content := []object{{"type": "tool_result", "tool_use_id": id, "content": result}}
	t.write(object{"type": "user", "message": object{"role": "user", "content": content}, "toolUseResult": outcome})
	return id
}

func (t *transcript) write(line object) {
	line["uuid"], line["parentUuid"], line["isSidechain"] = uuid.NewString(), t.parent, false
	line["sessionId"], line["cwd"], line["timestamp"] = t.id, t.directory, time.Now().UTC()
	encoded, _ := json.Marshal(line)          // Strings and maps always encode.
	_, _ = t.out.Write(append(encoded, '\n')) // Flush repeats any error.
	t.parent, t.size = line["uuid"], t.size+len(encoded)+1
}
