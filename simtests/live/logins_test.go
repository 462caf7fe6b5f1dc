//go:build live && linux

package live

import (
	"encoding/base64"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// These are refresh tokens.
const (
	spent   = "dummy-spent"
	unspent = "dummy-unspent"
)

// dummyJWT has the claims that those who log in to ChatGPT look for, and no signature.
func dummyJWT(expiry time.Time) string {
	part := func(value object) string { return base64.RawURLEncoding.EncodeToString([]byte(toJSON(value))) }
	account := object{"chatgpt_account_id": "account", "chatgpt_user_id": "user", "chatgpt_plan_type": "plus"}
	return part(object{"alg": "none"}) + "." + part(object{"exp": expiry.Unix(), "email": "user@example.com", "https://api.openai.com/auth": account}) + ".x"
}

// subscriber is a user who has logged in to an account, and whose token has since expired.
type subscriber struct {
	// logIn takes the scripted model out of their settings, and returns what their login's file has.
	logIn  func(w *world, expired string) object
	scopes string
	api    string // the host that is sent the renewed token
}

var subscribers = map[string]subscriber{
	claude.name: {api: "api.anthropic.com", scopes: "user:inference user:profile", logIn: func(w *world, expired string) object {
		w.unset("ANTHROPIC_", "CLAUDE_CODE_DISABLE_")
		return object{"claudeAiOauth": object{
			"accessToken": expired, "refreshToken": spent, "expiresAt": 1, "scopes": []string{"user:inference", "user:profile"},
			"subscriptionType": "max", "rateLimitTier": "default_claude_max_5x",
		}}
	}},
	codex.name: {api: "chatgpt.com", logIn: func(w *world, expired string) object {
		w.must(os.Remove(codexConfigPath(w)))
		return object{
			"auth_mode": "chatgpt", "OPENAI_API_KEY": nil, "last_refresh": "2020-01-01T00:00:00Z",
			"tokens": object{"id_token": expired, "access_token": expired, "refresh_token": spent, "account_id": "account"},
		}
	}},
	pi.name: {api: "api.anthropic.com", logIn: func(w *world, expired string) object {
		w.unset("PI_OFFLINE")
		w.must(os.RemoveAll(w.home(".pi")))
		return object{"anthropic": object{"type": "oauth", "access": expired, "refresh": spent, "expires": 1}}
	}},
	opencode.name: {api: "chatgpt.com", logIn: func(w *world, expired string) object {
		w.unset("OPENCODE_", "npm_config_offline")
		w.env = append(w.env, `OPENCODE_CONFIG_CONTENT={"model": "openai/gpt-5.5"}`)
		return object{"openai": object{"type": "oauth", "access": expired, "refresh": spent, "expires": 1, "accountId": "account"}}
	}},
	gemini.name: {api: "cloudcode-pa.googleapis.com", scopes: googleScopes, logIn: func(w *world, expired string) object {
		w.unset("GEMINI_API_KEY", "GOOGLE_GEMINI_")
		w.write(geminiFile(w, "settings.json"), toJSON(object{"security": object{"auth": object{"selectedType": "oauth-personal"}}}))
		return object{"access_token": expired, "refresh_token": spent, "expiry_date": 1, "token_type": "Bearer", "scope": googleScopes + " openid"}
	}},
}

const googleScopes = "https://www.googleapis.com/auth/cloud-platform https://www.googleapis.com/auth/userinfo.email"

// The providers call their real hosts by name here, and a server on loopback answers for them all. It has no model.
func TestAutoRenewsTheUsersLogin(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		s, login := subscribers[w.name], w.home(users[w.name].login)
		w.write(login, toJSON(s.logIn(w, dummyJWT(time.Unix(1, 0)))))
		renewed := dummyJWT(time.Now().Add(time.Hour))
		var wasUsed atomic.Bool
		w.fakeInternet(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
			if r.Host == s.api && strings.Contains(toJSON(r.Header), renewed) {
				wasUsed.Store(true)
			}
			switch {
			case strings.HasSuffix(r.URL.Path, "/token"):
				serving(toJSON(object{
					"access_token": renewed, "id_token": renewed, "refresh_token": unspent, "expires_in": 3600, "token_type": "Bearer", "scope": s.scopes,
				}))(reply, r)
			case strings.HasSuffix(r.URL.Path, "info"): // Google's, of a token and of its user
				serving(`{"email": "user@example.com", "expires_in": 3600, "scope": ""}`)(reply, r)
			case strings.HasSuffix(r.URL.Path, "/accounts/check"): // which Codex would keep trying
				serving(`{"accounts": [{"id": "account", "workspace_backend_origin": "https://chatgpt.com", "account_routing_override": "NO_CONSTRAINT"}]}`)(reply, r)
			default:
				http.Error(reply, `{"error": {"message": "there is no model here"}}`, http.StatusBadRequest)
			}
		}))
		w.addBubblewrap()
		run := w.send(w.open(record.ModeAuto), say("Unreachable."))
		w.await("the run to end", patience, func() bool {
			if requests := list[record.Request](w, "requests"); len(requests) > 0 {
				t.Fatalf("it asks: %s", toJSON(requests))
			}
			return get[record.Run](w, "runs/"+run.ID+"?wait=250ms").IsClosed()
		})
		if !wasUsed.Load() {
			t.Errorf("%s was never sent the renewed token", s.api)
		}
		w.reeve("stop", run.Thread)
		w.awaitNoProcess()
		w.expectText("the user's login", w.read(login), renewed)
	})
}
