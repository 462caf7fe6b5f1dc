package httpapi

import (
	"context"
	"net/http"

	"github.com/reeve-runtime/reeve/actors/record"
)

// secretOutput is a reply that no cache may keep.
type secretOutput struct {
	CacheControl string `header:"Cache-Control"`
	Body         record.Token
}

type namedInput struct {
	Name string `path:"name"`
}

func (s *server) tokenRoutes() {
	create := s.operation("POST /v1/tokens", "create-token", "Make a token, whose secret is given only now")
	create.DefaultStatus = http.StatusCreated
	route(s, create, func(_ context.Context, in *struct{ Body record.CreateToken }) (*secretOutput, error) {
		return s.createToken(in.Body)
	})
	route(s, needing(record.ScopeAdmin, s.operation("GET /v1/tokens", "list-tokens", "List the tokens")),
		func(context.Context, *struct{}) (*output[record.Page[record.Token]], error) {
			return giveAll(s.Tokens.List(), nil)
		})
	route(s, s.operation("DELETE /v1/tokens/{name}", "revoke-token", "Revoke a token, and end its streams"),
		func(_ context.Context, in *namedInput) (*struct{}, error) { return nil, s.revokeToken(in.Name) })

	route(s, s.operation("GET /v1/token", "get-own-token", "Describe the token that this request has"),
		func(ctx context.Context, _ *struct{}) (*output[record.Token], error) {
			return give(holderOf(ctx).Token, nil)
		})
	route(s, needing(record.ScopeRead, s.operation("DELETE /v1/token", "revoke-own-token", "Revoke the token that this request has")),
		s.revokeOwnToken)
}

// revokeOwnToken is how a browser signs out, which must not cut off all else that has the token file.
func (s *server) revokeOwnToken(ctx context.Context, _ *struct{}) (*struct{}, error) {
	name := holderOf(ctx).Name
	if name == record.FileToken {
		return nil, record.Invalid.Errorf("this is the token file's, which is revoked only by its name, %s", name)
	}
	return nil, s.revokeToken(name)
}

func (s *server) createToken(create record.CreateToken) (*secretOutput, error) {
	token, err := s.Tokens.Create(create)
	if err == nil {
		s.Logger.Info("a token was made", "name", token.Name, "scope", token.Scope)
	}
	return &secretOutput{CacheControl: "no-store", Body: token}, err
}

func (s *server) revokeToken(name string) error {
	err := s.Tokens.Revoke(name)
	if err == nil {
		s.Logger.Info("a token was revoked", "name", name)
	}
	return err
}
