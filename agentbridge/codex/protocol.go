package codex

import (
	"context"
	"iter"

	"github.com/homebase/homebase/agentbridge/agent"
)

// The protocol is JSON-RPC without the "jsonrpc" member, one message a line, on the
// process's standard input and output. `codex app-server generate-json-schema
// --experimental` describes every message. Below, > is from us and < from Codex.
//
// Once for each process:
//
//	> initialize, then the notification initialized
//	> account/read
//
// For each run:
//
//	> config/read, and in full mode configRequirements/read
//	> thread/start or thread/resume, unless the thread is loaded with the same settings
//	< warnings and MCP servers' states, from here on
//	> turn/start, or else thread/settings/update and review/start or thread/compact/start
//	< turn/started; turn/steer and turn/interrupt are refused before it
//	< hook/started and hook/completed; a message that a hook blocks gets no item
//	< item/started, deltas and item/completed, for each item; only our message's
//	  item/completed proves that the message is saved
//	< requests for an approval, an answer or a tool, which hold the turn until we respond
//	< turn/completed; a command's deltas and its item/completed may come later
//
// To stop a turn:
//
//	> turn/interrupt, which leaves its commands running
//	< turn/completed
//	> thread/backgroundTerminals/list, then terminate for each command
//
// To give up a thread, which only one process can have loaded:
//
//	> thread/unsubscribe
//	< thread/closed
//
// A subagent is a thread of its own. Its messages come on the same pipe, and the first of
// them before the parent's item that names it.

// A method is a request of ours, with the types of its parameters and its result.
type method[Params, Result any] string

const (
	initialize method[initializeParams, struct{ UserAgent string }] = "initialize"

	accountRead method[none, accountState]                           = "account/read"
	configRead  method[configParams, struct{ Config config }]        = "config/read"
	modelList   method[modelListParams, page[modelInfo]]             = "model/list"
	skillsList  method[skillsParams, page[struct{ Skills []skill }]] = "skills/list"

	requirementsRead method[any, struct{ Requirements requirements }] = "configRequirements/read" // takes nil

	threadStart       method[threadLoadParams, loadedThread]     = "thread/start"
	threadResume      method[threadLoadParams, loadedThread]     = "thread/resume"
	threadUpdate      method[threadUpdateParams, none]           = "thread/settings/update"
	threadRevert      method[threadRevertParams, none]           = "thread/revert"
	threadUnsubscribe method[threadRef, struct{ Status string }] = "thread/unsubscribe"
	threadArchive     method[threadRef, none]                    = "thread/archive"
	threadUnarchive   method[threadRef, none]                    = "thread/unarchive"
	threadsLoaded     method[none, page[string]]                 = "thread/loaded/list"

	threadList method[threadListParams, page[savedThread]]     = "thread/list"
	threadRead method[threadRef, struct{ Thread savedThread }] = "thread/read"
	turnsList  method[historyParams, page[savedTurn]]          = "thread/turns/list"
	itemsList  method[historyParams, page[itemEntry]]          = "thread/items/list"
	itemsRead  method[itemsReadParams, page[itemEntry]]        = "thread/items/read"

	turnStart     method[turnStartParams, none]     = "turn/start"
	reviewStart   method[reviewStartParams, none]   = "review/start"
	compactStart  method[threadRef, none]           = "thread/compact/start"
	turnSteer     method[turnSteerParams, none]     = "turn/steer"
	turnInterrupt method[turnInterruptParams, none] = "turn/interrupt"

	terminalsList     method[threadRef, page[terminal]] = "thread/backgroundTerminals/list"
	terminalTerminate method[terminateParams, none]     = "thread/backgroundTerminals/terminate"
	terminalsClean    method[threadRef, none]           = "thread/backgroundTerminals/clean"
)

// call makes a request once the handshake is over, and returns its result.
func (m method[Params, Result]) call(ctx context.Context, s *server, params Params) (result Result, err error) {
	if err := s.awaitReady(ctx); err != nil {
		return result, err
	}
	return m.exchange(ctx, s, params)
}

// do is call for a caller that needs no result.
func (m method[Params, Result]) do(ctx context.Context, s *server, params Params) error {
	_, err := m.call(ctx, s, params)
	return err
}

func (m method[Params, Result]) exchange(ctx context.Context, s *server, params Params) (result Result, err error) {
	reply, err := s.process.Call(ctx, func(id string) any { return request{id, string(m), params} })
	if err != nil && ctx.Err() == nil && s.process.Exited() {
		return result, s.exitError()
	}
	agent.Decode(reply, &result)
	return result, err
}

// pages yields all that a method lists. An error is the last item.
func pages[Params, T any](ctx context.Context, s *server, list method[Params, page[T]], params func(cursor string) Params) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor := ""; ; {
			listed, err := list.call(ctx, s, params(cursor))
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, entry := range listed.Data {
				if !yield(entry, nil) {
					return
				}
			}
			if listed.NextCursor == "" {
				return
			}
			cursor = listed.NextCursor
		}
	}
}
