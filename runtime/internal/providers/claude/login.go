package claude

import "github.com/reeve-runtime/reeve/actors/provider"

// account is where Claude's credentials come from.
type account struct {
	Provider     string `json:"apiProvider"`
	TokenSource  string `json:"tokenSource"`
	APIKeySource string `json:"apiKeySource"`
	Subscription string `json:"subscriptionType"`
}

// CheckLogin goes by the handshake. A cloud's credentials are not Claude's to know.
func (c *codec) CheckLogin(report func(loggedOut bool)) provider.Step {
	a := c.account
	report(a.Provider == "firstParty" && a.TokenSource == "none" && (a.APIKeySource == "" || a.APIKeySource == "none"))
	return provider.Step{}
}
