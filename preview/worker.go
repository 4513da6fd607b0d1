package preview

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/metrics"
	"syscall"
	"time"

	"golang.org/x/sync/semaphore"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/preview/article"
	"github.com/homebase/homebase/preview/render"
)

// WorkerCommand is the argument on which the program must call Work. Each document
// is converted in a process of its own: a few bytes can cost a converter hours or
// all memory, and nothing else can stop it.
const WorkerCommand = "convert-document"

const (
	maxWorkers     = 4
	maxWorkerCPU   = 15 * time.Second
	maxWorkerBytes = 1 << 30
	// maxResultBytes is within what gRPC carries.
	maxResultBytes = 30 << 20
)

var errTooComplex = fault.Rejected.Because(reason.DocumentTooComplex, "Converting this document takes more than %.0f s or %d GiB of memory, or gives more than %d MiB.",
	maxWorkerCPU.Seconds(), maxWorkerBytes>>30, maxResultBytes>>20)

// inWorker is the service's side of Work.
func inWorker[R proto.Message](ctx context.Context, workers *semaphore.Weighted, request proto.Message) (response R, err error) {
	if err := workers.Acquire(ctx, 1); err != nil {
		return response, err
	}
	defer workers.Release(1)
	self := "/proc/self/exe" // It is this build, even if another has been installed.
	if runtime.GOOS != "linux" {
		self, _ = os.Executable() // Start fails without it.
	}
	var output bytes.Buffer
	worker := exec.CommandContext(ctx, self, WorkerCommand)
	worker.Args[0] = "homebase"
	worker.Stdout = &output
	// The supervisor logs what we write to standard error, such as a worker's panic.
	worker.Stderr = os.Stderr
	input, err := worker.StdinPipe()
	if err == nil {
		err = worker.Start()
	}
	if err != nil {
		return response, fmt.Errorf("start the converter: %w", err)
	}
	if err := errors.Join(send(input, request), worker.Wait()); err != nil {
		return response, errors.Join(ctx.Err(), fmt.Errorf("the converter failed: %w", err))
	}
	result, err := receive(&output)
	if failure, failed := result.(*statuspb.Status); failed {
		return response, status.ErrorProto(failure)
	}
	response, _ = result.(R)
	return response, err
}

// Work converts the document on standard input, and gives up once that is closed.
func Work() error {
	request, err := receive(os.Stdin)
	if err != nil {
		return err
	}
	results := make(chan proto.Message)
	go func() { results <- convert(request) }()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		results <- failure(context.Canceled)
	}()
	for tick := time.Tick(20 * time.Millisecond); withinBudget(); {
		select {
		case result := <-results:
			return send(os.Stdout, result)
		case <-tick:
		}
	}
	return send(os.Stdout, failure(errTooComplex))
}

func convert(request proto.Message) (result proto.Message) {
	var err error
	switch request := request.(type) {
	case *pb.RenderMarkdownRequest:
		result, err = render.Markdown(request.GetMarkdown(), request.GetProjectDirectory(), request.GetPath())
	case *pb.ReadWebPageRequest:
		result, err = article.Read(context.Background(), request)
	}
	if err != nil {
		return failure(err)
	}
	if proto.Size(result) > maxResultBytes {
		return failure(errTooComplex)
	}
	return result
}

func failure(err error) proto.Message { return fault.From(err).GRPCStatus().Proto() }

// withinBudget counts processor time, so that a busy computer refuses nothing more.
func withinBudget() bool {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // Its arguments are sound.
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	metrics.Read(memory)
	return time.Duration(used.Utime.Nano()+used.Stime.Nano()) < maxWorkerCPU && memory[0].Value.Uint64() < maxWorkerBytes
}

func send(to io.Writer, message proto.Message) error {
	packed, err := anypb.New(message)
	if err == nil {
		_, err = protodelim.MarshalTo(to, packed)
	}
	return err
}

func receive(from io.Reader) (proto.Message, error) {
	packed := new(anypb.Any)
	if err := (protodelim.UnmarshalOptions{MaxSize: -1}).UnmarshalFrom(bufio.NewReader(from), packed); err != nil {
		return nil, err
	}
	return packed.UnmarshalNew()
}
