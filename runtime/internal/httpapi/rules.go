package httpapi

import (
	"context"
	"net/http"

	"github.com/reeve-runtime/reeve/actors/record"
)

type ruleOutput struct {
	Status int
	Body   record.Rule
}

func (s *server) ruleRoutes() {
	route(s, s.operation("GET /v1/rules", "list-rules", "List the rules that are for all threads, oldest first"), s.listRules)
	add := s.operation("POST /v1/rules", "add-rule", "Add a rule, which also decides what is pending; 200 if it is there already")
	add.DefaultStatus = http.StatusCreated
	route(s, add, s.addRule)
	route(s, s.operation("DELETE /v1/rules/{id}", "remove-rule", "Remove a rule"), func(ctx context.Context, in *Addressed) (*struct{}, error) {
		return nil, s.RemoveRule(in.ID, personOf(ctx))
	})
}

func (s *server) listRules(context.Context, *struct{}) (*output[record.Page[record.Rule]], error) {
	return giveAll(s.Store.Rules())
}

func (s *server) addRule(ctx context.Context, in *struct{ Body record.Rule }) (*ruleOutput, error) {
	rule, created, err := s.AddRule(in.Body, personOf(ctx))
	if created {
		return &ruleOutput{Status: http.StatusCreated, Body: rule}, err
	}
	return &ruleOutput{Status: http.StatusOK, Body: rule}, err
}
