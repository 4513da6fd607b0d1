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

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/rig"
)

const (
	blockBytes      = 4 << 20
	downloadRounds  = 3
	findRounds      = 15
	firstFindRounds = 5
)

func measureFiles(ctx context.Context, world *rig.World) ([]figure, error) {
	m, err := startMesh(ctx, world)
	if err != nil {
		return nil, err
	}
	downloads, err := m.measureDownloads(ctx)
	if err != nil {
		return nil, err
	}
	finds, err := m.measureFinds(ctx)
	return append(downloads, finds...), err
}

func (m *mesh) measureDownloads(ctx context.Context) (figures []figure, err error) {
	defer os.Remove(filepath.Join(m.Project, "log"))
	var peaks [2]map[string]float64
	for i, size := range []int{128 << 20, 1 << 30} {
		if err := writeLog(m.World, size); err != nil {
			return nil, err
		}
		figures = []figure{{name: "download over gRPC", target: atLeastTimes(0.7)}, {name: "download over JSON-RPC", target: atLeastTimes(0.3)}}
		err := withBareReplies(ctx, m.World, func(reply func(int32) error) error {
			for j, block := range []func(int) error{m.blockOverGRPC(ctx), m.blockOverJSON(ctx)} {
				ours, base, err := compare(downloadRounds, inBlocks(size, block), inBlocks(size, func(int) error { return reply(blockBytes) }))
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
		if peaks[i], err = m.peakMemory(); err != nil {
			return nil, err
		}
	}
	return append(figures, growth(peaks, "128 MiB", "1 GiB", "files", "gateway")...), nil
}

// inBlocks returns a download of a whole file.
func inBlocks(size int, block func(offset int) error) func() error {
	return func() (err error) {
		for offset := 0; offset < size && err == nil; offset += blockBytes {
			err = block(offset)
		}
		return err
	}
}

func (m *mesh) blockOverGRPC(ctx context.Context) func(offset int) error {
	return func(offset int) error {
		_, err := m.ReadBinary(ctx, &pb.ReadBinaryRequest{ProjectDirectory: m.Project, Path: "log", Offset: int64(offset)})
		return err
	}
}

func (m *mesh) blockOverJSON(ctx context.Context) func(offset int) error {
	return func(offset int) error {
		body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"files.readBinary","params":{"projectDirectory":%q,"path":"log","offset":%d}}`, m.Project, offset)
		return post(ctx, m.status.GetUrl()+"/rpc", m.token, body)
	}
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

func (m *mesh) measureFinds(ctx context.Context) ([]figure, error) {
	for i := range 100_000 {
		path := fmt.Sprintf("services/area%d/component%d/source_file_%d.go", i/2000, i/25, i)
		if err := rig.WriteFile(filepath.Join(m.Project, path), ""); err != nil {
			return nil, err
		}
	}
	if err := m.Command(ctx, "git", "add", ".").Run(); err != nil {
		return nil, err
	}
	const query = "file_31415"
	find := func() error {
		found, err := m.FindFiles(ctx, &pb.FindFilesRequest{ProjectDirectory: m.Project, Query: query})
		if err == nil && (len(found.GetPaths()) == 0 || !strings.HasSuffix(found.GetPaths()[0], query+".go")) {
			return fmt.Errorf("found %q", found.GetPaths())
		}
		return err
	}
	shell := func(command string) func() error {
		return func() error {
			_, err := m.Command(ctx, "sh", "-c", command+" "+query).Output()
			return err
		}
	}
	grep := shell("git ls-files | grep")
	warm := figure{name: "find among 100,000 files", unit: "ms", baselineName: "git ls-files | grep", target: times(1)}
	changed := figure{name: "the same after a file is added", unit: "ms", baselineName: "git ls-files | grep", target: times(1)}
	var warmErr, changedErr error
	warm.value, warm.baseline, warmErr = compare(findRounds, find, grep)
	added := 0
	changed.value, changed.baseline, changedErr = compare(findRounds, func() error {
		added++
		return errors.Join(rig.WriteFile(filepath.Join(m.Project, "services/area7/component560", fmt.Sprint("new", added)), ""), find())
	}, grep)
	cold, coldErr := m.measureFirstFind(ctx, find)
	_, walk, walkErr := compare(firstFindRounds, grep, shell("git ls-files --cached --others --exclude-standard | grep"))
	return []figure{
		warm, changed,
		{"the first find, which lists them", "ms", cold, warm.baseline, warm.baselineName, times(1)},
		{"the first find", "ms", cold, walk, "the same with untracked files, which find also gives", target{}},
	}, errors.Join(warmErr, changedErr, coldErr, walkErr)
}

// measureFirstFind restarts the mesh for each sample, so that it has no listing.
func (m *mesh) measureFirstFind(ctx context.Context, find func() error) (float64, error) {
	var samples []float64
	for range firstFindRounds {
		if err := m.Homebase(ctx, "down").Run(); err != nil {
			return 0, err
		}
		if _, err := m.Up(ctx); err != nil {
			return 0, err
		}
		// This connects again, which is no part of a search.
		if _, err := m.ListFolder(ctx, &pb.ListFolderRequest{ProjectDirectory: m.Project}); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := find(); err != nil {
			return 0, err
		}
		samples = append(samples, millisecondsSince(start))
	}
	return median(samples), nil
}
