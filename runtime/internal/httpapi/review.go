package httpapi

import (
	"context"
	"io"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

const patchType = "text/x-diff"

type (
	diffInput struct {
		Addressed
		Paths []string `query:"path,explode" maxItems:"100" doc:"Only these files or folders, from the top of the checkout. A rename needs both its names."`
	}
	undoInput struct {
		Addressed
		Keyed
	}
	mergeInput struct {
		Addressed
		Body *record.Merge
	}
	forkInput struct {
		Addressed
		Keyed
		Body *record.Fork
	}
	worktreesOutput = output[record.Page[record.WorktreeStatus]]
)

func (s *server) reviewRoutes() {
	for _, kind := range []record.Kind{record.KindThread, record.KindRun} {
		name := kind.Name()
		path := "/v1/" + name + "s/{id}/"
		diff := s.operation("GET "+path+"diff", "diff-"+name, "Get a "+name+"'s changes, as a patch that git apply takes")
		diff.Responses["200"] = &huma.Response{Description: "The patch, which may be empty", Content: map[string]*huma.MediaType{patchType: {}}}
		route(s, diff, func(_ context.Context, in *diffInput) (*huma.StreamResponse, error) { return s.diff(kind, in) })
		route(s, s.operation("GET "+path+"changes", "list-"+name+"-changes", "List the files of a "+name+"'s diff"),
			func(_ context.Context, in *Addressed) (*output[record.Page[record.FileChange]], error) {
				return giveAll(s.Chores.Files(kind, in.ID))
			})
		fork := s.operation("POST "+path+"fork", "fork-"+name, "Make a thread, in a new worktree, with a "+name+"'s files and conversation")
		fork.DefaultStatus = http.StatusCreated
		route(s, fork, func(ctx context.Context, in *forkInput) (*output[record.Thread], error) { return s.fork(ctx, kind, in) })
	}
	undo := s.operation("POST /v1/runs/{id}/undo", "undo", "Reverse a run's changes, as a new run that can be undone in turn")
	undo.DefaultStatus = http.StatusCreated
	route(s, undo, s.undo)
	route(s, s.operation("POST /v1/threads/{id}/merge", "merge", "Land a worktree's work on the branch that it came from"),
		func(ctx context.Context, in *mergeInput) (*output[record.Merged], error) {
			return give(s.Chores.Merge(in.ID, orZero(in.Body), personOf(ctx)))
		})
	route(s, s.operation("GET /v1/worktrees", "list-worktrees", "List the worktrees that are on the disk"),
		func(ctx context.Context, _ *struct{}) (*worktreesOutput, error) { return s.worktrees(ctx, false) })
	route(s, s.operation("POST /v1/worktrees/prune", "prune-worktrees", "Remove the worktrees that hold no work, and archive their threads"),
		func(ctx context.Context, _ *struct{}) (*worktreesOutput, error) { return s.worktrees(ctx, true) })
}

func (s *server) diff(kind record.Kind, in *diffInput) (*huma.StreamResponse, error) {
	for _, path := range in.Paths {
		if !filepath.IsLocal(path) || strings.Contains(path, "\x00") {
			return nil, record.Invalid.Errorf("the path %.200q is not one within the checkout", path)
		}
	}
	patch, err := s.Chores.Patch(kind, in.ID, in.Paths)
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		ctx.SetHeader("Content-Type", patchType)
		ctx.SetHeader("Content-Length", strconv.Itoa(len(patch)))
		_, _ = io.WriteString(ctx.BodyWriter(), patch) // it fails only if the client has gone
	}}, err
}

func (s *server) undo(_ context.Context, in *undoInput) (*output[record.Run], error) {
	reply, err := s.Once("undo", in.Key, record.KindRun.ID(in.ID), func(key command.Idempotency) (command.Reply, error) { return s.Chores.Undo(in.ID, key) })
	if err != nil {
		return nil, err
	}
	return give(desk.Find[record.Run](s.Desk, record.KindRun, reply.ID))
}

func (s *server) fork(ctx context.Context, kind record.Kind, in *forkInput) (*output[record.Thread], error) {
	reply, err := s.Once(kind.ID(in.ID)+"/fork", in.Key, in.Body, func(key command.Idempotency) (command.Reply, error) {
		return s.Fork(kind, in.ID, orZero(in.Body), command.Command{Caller: personOf(ctx), Idempotency: key})
	})
	if err != nil {
		return nil, err
	}
	return give(s.Thread(reply.ID))
}

func (s *server) worktrees(ctx context.Context, prune bool) (*worktreesOutput, error) {
	return giveAll(s.Chores.Worktrees(prune, personOf(ctx)))
}
