package api

import pb "github.com/homebase/homebase/api/homebase/v1"

// OutputUnavailable is a row's notice once its output could not be written.
const OutputUnavailable = "Command output is unavailable because this device could not store it."

// Unfinished reports whether a row is still streaming, running or waiting.
func Unfinished(row *pb.Row) bool {
	return row.GetState() == pb.RowState_ROW_STATE_OPEN || row.GetState() == pb.RowState_ROW_STATE_BACKGROUND
}

// Output returns what a row says about its output. It is nil for a kind of row
// that has none.
func Output(row *pb.Row) *pb.StoredOutput {
	pointer, notice := outputFields(row)
	if pointer == nil {
		return nil
	}
	return &pb.StoredOutput{Artifact: (*pointer).GetArtifact(), Notice: *notice}
}

// SetOutput is the inverse of Output.
func SetOutput(row *pb.Row, output *pb.StoredOutput) {
	if pointer, notice := outputFields(row); pointer != nil {
		*pointer, *notice = Pointer(output.GetArtifact()), output.GetNotice()
	}
}

// Source returns where a row's output can be read, or nil.
func Source(row *pb.Row) *pb.CommandOutput {
	if pointer, _ := outputFields(row); pointer != nil {
		return *pointer
	}
	return nil
}

// Readable is Output for a client, to which an output in an agent's history is an
// artifact that is complete. Requests must name it by its Source.
func Readable(row *pb.Row) *pb.StoredOutput {
	output := Output(row)
	if saved := Source(row).GetProtocolOutput(); saved != nil {
		output.Artifact = &pb.Artifact{ByteLength: saved.GetByteLength(), Complete: true, SourceIncomplete: !saved.GetCapturedComplete()}
	}
	return output
}

// SetSavedOutput points a row to its output in an agent's history.
func SetSavedOutput(row *pb.Row, saved *pb.ProtocolOutput) {
	if pointer, _ := outputFields(row); pointer != nil {
		*pointer = &pb.CommandOutput{Source: &pb.CommandOutput_ProtocolOutput{ProtocolOutput: saved}}
	}
}

// Pointer returns an artifact as rows and requests name it.
func Pointer(artifact *pb.Artifact) *pb.CommandOutput {
	if artifact == nil {
		return nil
	}
	return &pb.CommandOutput{Source: &pb.CommandOutput_Artifact{Artifact: artifact}}
}

func outputFields(row *pb.Row) (pointer **pb.CommandOutput, notice *string) {
	switch body := row.GetBody().(type) {
	case *pb.Row_Command:
		return &body.Command.CommandOutput, &body.Command.OutputNotice
	case *pb.Row_FileChange:
		return &body.FileChange.CommandOutput, &body.FileChange.OutputNotice
	case *pb.Row_ToolCall:
		return &body.ToolCall.CommandOutput, &body.ToolCall.OutputNotice
	default:
		return nil, nil
	}
}
