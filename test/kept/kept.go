// Package kept is what the writer of a kept data folder shares with the test that
// opens it. Each is an archive of the folder, its project and a Record.
package kept

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/remote"
	"github.com/homebase/homebase/test/rig"
)

const (
	// Root is where every folder is written and opened, since databases hold paths.
	Root = "/tmp/homebase-kept"
	// RecordPath is the Record, as JSON.
	RecordPath = Root + "/record.json"
)

// A Record is what a folder must still give.
type Record struct {
	Exchanges []Exchange
	// Files has the content of each attachment, by path.
	Files map[string][]byte
	// Held has the texts that wait in each session.
	Held map[string][]string
	// Device and its PushEndpoint are absent for a version without remote access.
	Device       *remote.Computer
	PushEndpoint string
}

// An Exchange is a call that changes nothing when it is repeated, with its result.
type Exchange struct {
	Method, Key string
	Params      map[string]any
	Result      map[string]any
}

// Archives returns the folder that holds them.
func Archives() string { return filepath.Join(rig.Repository(), "test", "e2e", "testdata", "kept") }

// Occupy waits until Root is free, and moves a world's project and data folder there.
func Occupy(w *rig.World) (leave func() error, err error) {
	lock, err := os.OpenFile(Root+".lock", os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	leave = func() error { return errors.Join(os.RemoveAll(Root), lock.Close()) }
	w.Project, w.Env[home.Variable] = Root+"/project", Root+"/homebase"
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return leave, errors.Join(os.RemoveAll(Root), os.Mkdir(Root, 0o700), os.Mkdir(w.Project, 0o700))
}

// Call makes an exchange's call as JSON-RPC, which every version spells alike.
func (e Exchange) Call(ctx context.Context, url, token string) (map[string]any, error) {
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": e.Method, "idempotencyKey": e.Key, "params": e.Params})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url+"/rpc", strings.NewReader(string(body)))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply struct{ Result, Error map[string]any }
	if err = json.NewDecoder(response.Body).Decode(&reply); err == nil && reply.Error != nil {
		err = fmt.Errorf("%s: %v", e.Method, reply.Error)
	}
	return reply.Result, err
}
