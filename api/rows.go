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
