package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/rig"
)

const (
	importRounds = 7
	// readsPerRound spreads the quick reads between the slow baselines.
	readsPerRound = 100
	pagingRounds  = 1000
	pageRows      = 100
	sdkBaseline   = "a fresh Node process calling getSessionMessages"
)

// sdkRead prints the size of a range of one result, as a client of the SDK would
// have to get it.
const sdkRead = `
const [sdk, session, call, length] = process.argv.slice(1);
const { getSessionMessages } = await import(sdk);
const blocks = (await getSessionMessages(session, { dir: process.cwd() })).flatMap((m) => m.message.content);
console.log(Buffer.from(blocks.find((b) => b.tool_use_id === call).content).subarray(0, Number(length)).length);
`

// An importBench is a mesh in a world that has transcripts.
type importBench struct {
	*mesh
	node, sdk string
}

// An imported is a session with the pointers to its long outputs.
type imported struct {
	sessionID string
	outputs   []*pb.CommandOutput
}

// measureImport imports transcripts of 50 and 500 MiB, reads from them, and
// pages through a long session.
func measureImport(ctx context.Context, world *rig.World) ([]figure, error) {
	node, nodeErr := exec.LookPath("node")
	sdk, sdkErr := rig.Tool("agentsdk/node_modules/@anthropic-ai/claude-agent-sdk/sdk.mjs")
	if err := errors.Join(nodeErr, sdkErr); err != nil {
		return nil, err
	}
	m, err := startMesh(ctx, world)
	if err != nil {
		return nil, err
	}
	b := &importBench{m, node, sdk}
	importing, err := b.measureImporting(ctx)
	if err != nil {
		return nil, err
	}
	reads, err := b.measureReads(ctx)
	if err != nil {
		return nil, err
	}
	paging, err := b.measurePaging(ctx)
	return append(reads, importing, paging), err
}

func (b *importBench) measurePaging(ctx context.Context) (paging figure, err error) {
	_, long, longErr := b.prepare(ctx, chat(100_000))
	_, short, shortErr := b.prepare(ctx, chat(pageRows))
	if err := errors.Join(longErr, shortErr); err != nil {
		return paging, err
	}
	newestPage := func(session imported) func() error {
		return func() error {
			page, err := b.ListRows(ctx, &pb.ListRowsRequest{AppSessionId: session.sessionID, PageSize: pageRows})
			if err == nil && len(page.GetRows()) != pageRows {
				return fmt.Errorf("listed %d rows", len(page.GetRows()))
			}
			return err
		}
	}
	paging = figure{name: "newest page of 100,000 rows", unit: "ms", baselineName: "the same of 100 rows", target: times(1.5)}
	paging.value, paging.baseline, err = compare(pagingRounds, newestPage(long), newestPage(short))
	return paging, err
}

// measureImporting gives each round a transcript of its own, so that no index is
// warm and no row is stored yet.
func (b *importBench) measureImporting(ctx context.Context) (importing figure, err error) {
	transcripts := make([]*transcript, importRounds+1)
	for i := range transcripts {
		if transcripts[i], err = writeTranscript(b.World, work(50<<20)); err != nil {
			return importing, err
		}
		defer os.Remove(transcripts[i].path)
	}
	importing = figure{name: "import of a 50 MiB transcript", unit: "ms", baselineName: sdkBaseline, target: times(1)}
	round := -1
	importing.value, importing.baseline, err = compare(importRounds,
		func() error { round++; _, err := b.importSession(ctx, transcripts[round]); return err },
		func() error { return b.readWithSDK(ctx, transcripts[round]) })
	return importing, err
}

func (b *importBench) measureReads(ctx context.Context) ([]figure, error) {
	small, smallSession, err := b.prepare(ctx, work(50<<20))
	if err != nil {
		return nil, err
	}
	_, largeSession, err := b.prepare(ctx, work(500<<20))
	if err != nil {
		return nil, err
	}
	var smallReads, largeReads, sdkReads []float64
	for range importRounds {
		inSmall, inLarge, err := compare(readsPerRound,
			func() error { return b.readAnywhere(ctx, smallSession) }, func() error { return b.readAnywhere(ctx, largeSession) })
		if err != nil {
			return nil, err
		}
		_, withSDK, err := compare(1, func() error { return nil }, func() error { return b.readWithSDK(ctx, small) })
		if err != nil {
			return nil, err
		}
		smallReads, largeReads, sdkReads = append(smallReads, inSmall), append(largeReads, inLarge), append(sdkReads, withSDK)
	}
	return []figure{
		{"256 KiB pointer read in 50 MiB", "ms", median(smallReads), median(sdkReads), sdkBaseline, times(0.01)},
		{"256 KiB pointer read in 500 MiB", "ms", median(largeReads), median(smallReads), "the same in 50 MiB", times(1.1)},
	}, nil
}

// prepare imports a new transcript, and checks that none of it is missing.
func (b *importBench) prepare(ctx context.Context, converse func(*transcript)) (*transcript, imported, error) {
	var session imported
	written, err := writeTranscript(b.World, converse)
	if err == nil {
		session.sessionID, err = b.importSession(ctx, written)
	}
	rows, request := 0, &pb.ListRowsRequest{AppSessionId: session.sessionID, PageSize: 1000}
	for more := true; more && err == nil; more = request.GetPageToken() != "" {
		var page *pb.ListRowsResponse
		page, err = b.ListRows(ctx, request)
		for _, row := range page.GetRows() {
			if output := row.GetCommand().GetCommandOutput(); output.GetProtocolOutput().GetByteLength() > rangeBytes {
				session.outputs = append(session.outputs, output)
			}
		}
		rows, request.PageToken = rows+len(page.GetRows()), page.GetNextPageToken()
	}
	if err == nil && rows != written.rows {
		err = fmt.Errorf("imported %d rows of %d", rows, written.rows)
	}
	return written, session, err
}

func (b *importBench) importSession(ctx context.Context, t *transcript) (sessionID string, err error) {
	response, err := b.ImportSession(ctx, &pb.ImportSessionRequest{ProjectDirectory: b.Project, Agent: pb.Agent_AGENT_CLAUDE, ThreadId: t.id})
	return response.GetSession().GetId(), err
}

func (b *importBench) readAnywhere(ctx context.Context, session imported) error {
	log := storedLog{b, session.sessionID, session.outputs[rand.IntN(len(session.outputs))]}
	return log.readAnywhere(ctx)
}

func (b *importBench) readWithSDK(ctx context.Context, t *transcript) error {
	length := strconv.Itoa(rangeBytes)
	printed, err := b.Command(ctx, b.node, "--input-type=module", "--eval", sdkRead, b.sdk, t.id, t.longCall, length).CombinedOutput()
	if err != nil || strings.TrimSpace(string(printed)) != length {
		return errors.Join(err, fmt.Errorf("the SDK printed %.1000s", printed))
	}
	return nil
}
