package api

import (
	"google.golang.org/grpc"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Clients has the methods of every service that has public ones.
type Clients struct {
	pb.ArtifactServiceClient
	pb.AttachmentServiceClient
	pb.FileServiceClient
	pb.LinkServiceClient
	pb.MeshServiceClient
	pb.OutboxServiceClient
	pb.OutputServiceClient
	pb.PreviewServiceClient
	pb.ProfileServiceClient
	pb.ProjectServiceClient
	pb.PushServiceClient
	pb.RunServiceClient
	pb.SessionServiceClient
	pb.TerminalServiceClient
	pb.TimelineServiceClient
	pb.TurnServiceClient
	pb.WorktreeServiceClient
}

// NewClients returns clients that share one connection.
func NewClients(conn grpc.ClientConnInterface) Clients {
	return Clients{
		pb.NewArtifactServiceClient(conn),
		pb.NewAttachmentServiceClient(conn),
		pb.NewFileServiceClient(conn),
		pb.NewLinkServiceClient(conn),
		pb.NewMeshServiceClient(conn),
		pb.NewOutboxServiceClient(conn),
		pb.NewOutputServiceClient(conn),
		pb.NewPreviewServiceClient(conn),
		pb.NewProfileServiceClient(conn),
		pb.NewProjectServiceClient(conn),
		pb.NewPushServiceClient(conn),
		pb.NewRunServiceClient(conn),
		pb.NewSessionServiceClient(conn),
		pb.NewTerminalServiceClient(conn),
		pb.NewTimelineServiceClient(conn),
		pb.NewTurnServiceClient(conn),
		pb.NewWorktreeServiceClient(conn),
	}
}
