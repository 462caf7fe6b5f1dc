package httpapi

import (
	"context"
	"net/http"

	"github.com/reeve-runtime/reeve/actors/record"
)

type (
	addedWorker struct {
		CacheControl string `header:"Cache-Control"`
		Body         record.Worker
	}
	updateWorkerInput struct {
		Name string `path:"name"`
		Body record.UpdateWorker
	}
)

func (s *server) workerRoutes() {
	route(s, s.operation("GET /v1/workers", "list-workers", "List the workers"),
		func(context.Context, *struct{}) (*output[record.Page[record.Worker]], error) {
			return giveAll(s.Fleet.Workers.List(), nil)
		})
	route(s, s.operation("GET /v1/workers/{name}", "get-worker", "Describe a worker"),
		func(_ context.Context, in *namedInput) (*output[record.Worker], error) {
			worker, _, err := s.Fleet.Workers.Find(in.Name)
			return give(worker, err)
		})
	add := s.operation("POST /v1/workers", "add-worker", "Add a worker, whose join string is given only now")
	add.DefaultStatus = http.StatusCreated
	route(s, add, func(_ context.Context, in *struct{ Body record.AddWorker }) (*addedWorker, error) {
		worker, err := s.Fleet.Workers.Add(in.Body.Name)
		if err == nil {
			s.Logger.Info("a worker was added", "worker", worker.Name)
		}
		return &addedWorker{CacheControl: "no-store", Body: worker}, err
	})
	route(s, s.operation("PATCH /v1/workers/{name}", "update-worker", "Drain a worker, or call that off"),
		func(_ context.Context, in *updateWorkerInput) (*output[record.Worker], error) {
			return give(s.Fleet.Workers.SetDraining(in.Name, in.Body.Draining))
		})
	route(s, s.operation("DELETE /v1/workers/{name}", "remove-worker", "Remove a worker, and end its sessions"),
		func(_ context.Context, in *namedInput) (*struct{}, error) {
			err := s.Fleet.Workers.Remove(in.Name)
			if err == nil {
				s.Logger.Info("a worker was removed", "worker", in.Name)
			}
			return nil, err
		})
}
