package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/rig"
)

const (
	blockBytes      = 4 << 20
	downloadRounds  = 3
	findRounds      = 15
	firstFindRounds = 5
)

// A project is a world's, as a client sees it.
type project struct {
	*rig.World
	api.Clients
	status *pb.GetStatusResponse
}

func measureFiles(ctx context.Context) (_ []figure, err error) {
	world, err := newWorld(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, world.Close()) }()
	status, err := world.Up(ctx)
	if err != nil {
		return nil, err
	}
	mesh := rpc.NewMesh(world.Dir())
	defer mesh.Close()
	p := project{world, api.NewClients(mesh), status}
	if _, err := p.AddProject(ctx, &pb.AddProjectRequest{Directory: world.Project}); err != nil {
		return nil, err
	}

	downloads, err := p.measureDownloads(ctx)
	if err != nil {
		return nil, err
	}
	finds, err := p.measureFinds(ctx)
	return append(downloads, finds...), err
}

func (p project) measureDownloads(ctx context.Context) (figures []figure, err error) {
	defer os.Remove(filepath.Join(p.Project, "log"))
	token, err := p.Dir().Token()
	if err != nil {
		return nil, err
	}
	overGRPC := func(offset int) error {
		_, err := p.ReadBinary(ctx, &pb.ReadBinaryRequest{ProjectDirectory: p.Project, Path: "log", Offset: int64(offset)})
		return err
	}
	overJSON := func(offset int) error {
		body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"files.readBinary","params":{"projectDirectory":%q,"path":"log","offset":%d}}`, p.Project, offset)
		return post(ctx, p.status.GetUrl()+"/rpc", token, body)
	}

	var peaks [2]map[string]float64
	for i, size := range []int{128 << 20, 1 << 30} {
		if err := writeLog(p.World, "log", size); err != nil {
			return nil, err
		}
		whole := func(block func(offset int) error) func() error {
			return func() (err error) {
				for offset := 0; offset < size && err == nil; offset += blockBytes {
					err = block(offset)
				}
				return err
			}
		}
		figures = []figure{{name: "download over gRPC", target: "0.7× or more"}, {name: "download over JSON-RPC", target: "0.3× or more"}}
		err := withBareReplies(ctx, p.World, func(reply func(int32) error) error {
			for j, block := range []func(int) error{overGRPC, overJSON} {
				ours, base, err := compare(downloadRounds, whole(block), whole(func(int) error { return reply(blockBytes) }))
				if err != nil {
					return err
				}
				f, mebibytes := &figures[j], float64(size>>20)
				f.unit, f.value, f.baseline, f.baselineName = "MiB/s", mebibytes/ours*1000, mebibytes/base*1000, "bare gRPC replies of 4 MiB"
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if peaks[i], err = peakMemory(p.status); err != nil {
			return nil, err
		}
	}
	return append(figures, growth(peaks, "128 MiB", "files", "gateway")...), nil
}

// post reads a response without decoding it.
func post(ctx context.Context, url, token, body string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	size, err := io.Copy(io.Discard, response.Body)
	if err == nil && size < blockBytes {
		return fmt.Errorf("a block came as %d bytes", size)
	}
	return err
}

func (p project) measureFinds(ctx context.Context) ([]figure, error) {
	for i := range 100_000 {
		path := fmt.Sprintf("services/area%d/component%d/source_file_%d.go", i/2000, i/25, i)
		if err := rig.WriteFile(filepath.Join(p.Project, path), ""); err != nil {
			return nil, err
		}
	}
	if err := p.Command(ctx, "git", "add", ".").Run(); err != nil {
		return nil, err
	}
	const query = "file_31415"
	find := func() error {
		found, err := p.FindFiles(ctx, &pb.FindFilesRequest{ProjectDirectory: p.Project, Query: query})
		if err == nil && !strings.HasSuffix(found.GetPaths()[0], query+".go") {
			return fmt.Errorf("found %q", found.GetPaths())
		}
		return err
	}
	shell := func(command string) func() error {
		return func() error {
			_, err := p.Command(ctx, "sh", "-c", command+" "+query).Output()
			return err
		}
	}
	grep := shell("git ls-files | grep")
	warm := figure{name: "find among 100,000 files", unit: "ms", baselineName: "git ls-files | grep", target: "1×"}
	changed := figure{name: "the same after a file is added", unit: "ms", baselineName: "git ls-files | grep", target: "1×"}
	var warmErr, changedErr error
	warm.value, warm.baseline, warmErr = compare(findRounds, find, grep)
	added := 0
	changed.value, changed.baseline, changedErr = compare(findRounds, func() error {
		added++
		return errors.Join(rig.WriteFile(filepath.Join(p.Project, "services/area7/component560", fmt.Sprint("new", added)), ""), find())
	}, grep)
	cold, coldErr := p.measureFirstFind(ctx, find)
	_, walk, walkErr := compare(firstFindRounds, grep, shell("git ls-files --cached --others --exclude-standard | grep"))
	return []figure{
		warm, changed,
		{"the first find, which lists them", "ms", cold, warm.baseline, warm.baselineName, "none"},
		{"the same", "ms", cold, walk, "the same with untracked files, which find also gives", "none"},
	}, errors.Join(warmErr, changedErr, coldErr, walkErr)
}

// measureFirstFind restarts the mesh for each sample, so that it has no listing.
func (p project) measureFirstFind(ctx context.Context, find func() error) (float64, error) {
	var samples []float64
	for range firstFindRounds {
		if err := p.Homebase(ctx, "down").Run(); err != nil {
			return 0, err
		}
		if _, err := p.Up(ctx); err != nil {
			return 0, err
		}
		// This connects again, which is no part of a search.
		if _, err := p.ListFolder(ctx, &pb.ListFolderRequest{ProjectDirectory: p.Project}); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := find(); err != nil {
			return 0, err
		}
		samples = append(samples, time.Since(start).Seconds()*1000)
	}
	return median(samples), nil
}
