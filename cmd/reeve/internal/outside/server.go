// Package outside gives Reeve's tools to an agent that Reeve does not run, over the Model Context Protocol.
//
// It owns the thread that stands for that agent. What each tool does, and may do, is the daemon's to say.
package outside

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Options say what is served.
type Options struct {
	Daemon *client.Client
	// Revive starts another daemon, if that one has gone.
	Revive  func(context.Context) error
	Version string
	Tools   []record.Tool
	// Thread has the directory, provider, mode, name and budget of the agent's thread.
	Thread record.CreateThread
}

type server struct {
	Options
	life context.Context
	seat
}

// Serve returns once the agent has gone or ctx has ended, and the agent's tasks have been stopped.
func Serve(ctx context.Context, transport mcp.Transport, options Options) error {
	life, end := context.WithCancel(ctx)
	defer end()
	s := &server{Options: options, life: life}
	protocol := mcp.NewServer(&mcp.Implementation{Name: "reeve", Title: "Reeve", Version: options.Version}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	for _, tool := range options.Tools {
		protocol.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema}, s.handle)
	}
	err := protocol.Run(life, transport)
	if ctx.Err() != nil {
		err = nil // a signal is how many agents end their servers
	} else if err != nil {
		err = fmt.Errorf("stdin and stdout must carry an agent's MCP messages: %w", err)
	}
	end()
	return errors.Join(err, s.leave())
}

func (s *server) handle(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	// The SDK waits for its handlers before it closes.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()

	result, err := s.call(ctx, request)
	if err != nil {
		problem, isRefusal := errors.AsType[*record.Problem](err)
		if !isRefusal {
			problem = &record.Problem{Code: record.Unavailable, Detail: fmt.Sprintf("%v. The call may have taken effect: task_list shows that", err)}
		}
		result = resultOf(problem)
		result.Failed = true
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(result.Content)}}, StructuredContent: result.Content, IsError: result.Failed}, nil
}

func (s *server) call(ctx context.Context, request *mcp.CallToolRequest) (record.ToolResult, error) {
	if err := s.Revive(ctx); err != nil {
		return record.ToolResult{}, err
	}
	tool := request.Params.Name
	thread, err := s.current(ctx)
	if err != nil {
		return record.ToolResult{}, err
	}
	if thread == "" && tool != "delegate_task" {
		return s.withoutThread(ctx, tool)
	}
	if thread == "" {
		thread, err = s.begin(request.ClientInfo())
		if err != nil {
			return record.ToolResult{}, err
		}
	}
	return s.callThroughRestarts(ctx, thread, tool, request.Params.Arguments)
}

// withoutThread answers for an agent that has no task, so that one which only looks leaves no thread behind.
func (s *server) withoutThread(ctx context.Context, tool string) (record.ToolResult, error) {
	switch tool {
	case "list_providers":
		providers, err := s.Daemon.Providers(ctx)
		return resultOf(record.Page[record.Provider]{Items: providers}), err
	case "task_list":
		return resultOf(record.Page[record.Task]{Items: []record.Task{}}), nil
	}
	if s.hasBegun() {
		return record.ToolResult{}, record.NotFound.Errorf("the user has ended your earlier tasks, which are no longer yours to read: delegate_task begins afresh")
	}
	return record.ToolResult{}, record.NotFound.Errorf("you have delegated nothing yet: begin with delegate_task")
}

func resultOf(value any) record.ToolResult { return record.ToolResult{Content: encode(value)} }

func encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value) // it is plain data
	return encoded
}
