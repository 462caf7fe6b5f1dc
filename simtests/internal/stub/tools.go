package stub

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

type toolServer struct {
	URL     string
	Headers []struct{ Name, Value string }
}

var tools toolServer

// call takes "TOOL JSON". The tool "credentials" is the stub's own: it gives the URL and the header with which a test can call the others itself.
func call(turn context.Context, directive string) string {
	name, arguments, _ := strings.Cut(directive, " ")
	if name == "credentials" {
		return tools.URL + " " + tools.Headers[0].Value
	}
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, arguments)
	request, err := http.NewRequestWithContext(turn, http.MethodPost, tools.URL, strings.NewReader(body))
	check(err)
	request.Header.Set(tools.Headers[0].Name, tools.Headers[0].Value)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	var reply struct {
		Result struct{ StructuredContent json.RawMessage }
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return err.Error()
	}
	return string(reply.Result.StructuredContent)
}
