package traffic

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/soak/record"
)

// A user has a terminal, a browser and a phone, and takes whichever is at hand.
type user struct {
	*Traffic
	random *rand.Rand
}

// A visit is a user in a session.
type visit struct {
	*user
	*record.Session
	// now is the session as last seen.
	now      *pb.Session
	answered map[string]bool // requests
	// obliging users allow every command, and let it run to its end.
	obliging bool
	// leavesHold keeps a held queue held.
	leavesHold bool
}

func (u *user) oneIn(n int) bool { return u.random.IntN(n) == 0 }

func (u *user) anyRoute() []string {
	routes := record.Routes()
	u.random.Shuffle(len(routes), func(i, j int) { routes[i], routes[j] = routes[j], routes[i] })
	return routes
}

// overture is a session that has one of everything, and that no fault disturbs.
func (u *user) overture(ctx context.Context, agent pb.Agent) {
	v := u.open(ctx, agent, true)
	if v == nil {
		return
	}
	defer v.watch(ctx)()
	v.obliging = true
	v.send(ctx, message{lines: shortOutput, attachment: shortAttachment})
	v.send(ctx, message{})
	v.rest(ctx)
}

// work is a session in which anything may happen.
func (u *user) work(ctx context.Context, agent pb.Agent) {
	v := u.open(ctx, agent, u.oneIn(3))
	if v == nil {
		return
	}
	defer v.watch(ctx)()
	v.send(ctx, v.anyMessage())
	for range 2 + u.random.IntN(6) {
		until := time.Now().Add(time.Duration(u.random.IntN(2500)) * time.Millisecond)
		v.attend(ctx, "a look at "+v.Title, func() bool { return time.Now().After(until) || v.idle() })
		if !u.finishing.Load() {
			v.act(ctx)
		}
	}
	if u.oneIn(5) {
		v.delete(ctx)
		return
	}
	v.leavesHold = u.oneIn(4)
	v.leave(ctx)
}

// changeMind is a session that is deleted with an attachment and before any message.
func (u *user) changeMind(ctx context.Context) {
	if v := u.open(ctx, agents[0], false); v != nil {
		v.upload(ctx, shortAttachment)
		v.delete(ctx)
	}
	u.pace(ctx, time.Second)
}

func (v *visit) act(ctx context.Context) {
	switch choice := v.random.IntN(20); {
	case choice < 10:
		v.send(ctx, v.anyMessage())
	case choice < 14:
		steer := v.anyMessage()
		steer.steer = true
		v.send(ctx, steer)
	case choice < 15:
		v.send(ctx, message{lines: shortOutput, endless: true})
	case choice < 17:
		v.stop(ctx, v.now.GetActiveRun().GetId())
	case choice < 19:
		v.repeatSubmit(ctx, v.Messages[v.random.IntN(len(v.Messages))])
	default:
		v.cancel(ctx, v.Messages[len(v.Messages)-1])
	}
}

func (u *user) open(ctx context.Context, agent pb.Agent, asks bool) *visit {
	word := newWord()
	s := &record.Session{Title: fmt.Sprint("confidential ", u.numbers.Add(1), " ", word), Word: word, Agent: agent, Asks: asks, Stopped: map[string]bool{}}
	request := &pb.CreateSessionRequest{ProjectDirectory: u.site.Project, Agent: agent, Title: s.Title, PermissionMode: pb.PermissionMode_PERMISSION_MODE_FULL}
	if asks {
		request.PermissionMode = pb.PermissionMode_PERMISSION_MODE_ASK
	}
	// A device's keys are its own, so only the routes of this computer can stand in for each other.
	routes := u.anyRoute()
	if routes[0] == record.Device {
		routes = routes[:1]
	} else {
		routes = slices.DeleteFunc(routes, func(route string) bool { return route == record.Device })
	}
	opened := u.insist(ctx, call{what: "session.create", routes: routes, do: func(ctx context.Context, c api.Clients) error {
		created, err := c.CreateSession(ctx, request)
		s.ID = created.GetSession().GetId()
		return err
	}})
	if !opened {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.sessions = append(u.sessions, s)
	return &visit{user: u, Session: s, answered: map[string]bool{}}
}

func (v *visit) delete(ctx context.Context) {
	v.Deleted = true
	v.insist(ctx, call{what: "session.delete", routes: v.anyRoute(), fair: []string{"SESSION_NOT_FOUND"}, do: func(ctx context.Context, c api.Clients) error {
		_, err := c.DeleteSession(ctx, &pb.DeleteSessionRequest{AppSessionId: v.ID})
		return err
	}})
	v.site.Await(ctx, "the commands and files of the deleted "+v.Title+" to go", func() bool {
		v.Remains = append(v.commands(), v.files(ctx)...)
		return len(v.Remains) == 0
	})
}
