//go:build live && linux

package browser

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestTwoDaemonsWorkBehindOneTLSProxyWithPaths(t *testing.T) {
	t.Parallel()
	routes := http.NewServeMux()
	front := httptest.NewUnstartedServer(routes)
	front.EnableHTTP2, front.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	front.StartTLS()
	t.Cleanup(front.Close)
	t.Cleanup(front.CloseClientConnections)

	window := browserFor(t).Open(t)
	var pages []*page
	var requests []record.Request
	for _, path := range []string{"/agents/home", "/agents/work"} {
		d, public := rig.New(t), strings.Replace(front.URL, "127.0.0.1", browse.Host, 1)+path
		config := filepath.Join(d.Data, "config.toml")
		d.Check(os.WriteFile(config, fmt.Appendf(nil, "public_url = %q\n%s", public, rig.Must(os.ReadFile(config))), 0o600)) //nolint:gosec // the path is the test's own
		d.Serve()
		routes.Handle(path+"/", http.StripPrefix(path, forwardTo(d)))

		p := &page{Daemon: d, Page: window.OpenBeside()}
		request := p.asking("stream 20 1000; ask ls")
		var signIn struct{ Link string }
		d.Check(json.Unmarshal(rig.Must(d.Command("open", request.Thread, "--qr", "--json").Output()), &signIn))
		p.Navigate(signIn.Link)
		p.awaitAnswerable(request)
		pages = append(pages, p)
		requests = append(requests, request)
	}
	for i, p := range pages {
		p.Reload()
		p.Click(card(requests[i])+" [value=allow]", "")
		p.See(".markdown p:not(.plain)", "outcome: allow")
		p.Write(".composer textarea", "say again")
		p.Press(browse.Enter)
		p.See(".markdown", "again")
		p.Assert(`location.protocol === "https:" && performance.getEntriesByType("navigation")[0].nextHopProtocol === "h2"`)
	}
}

func TestMainJobsInFirefox(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(*testing.T){
		"signing in":    TestTheAdviceForTheDemosSpentLinkWorks,
		"approving":     TestApprovalsAreAnsweredByClicking,
		"always":        TestTheKeyForAlwaysAddsNoRuleThatIsOutOfSight,
		"keys":          TestKeysAnswerOnlyTheSelectedCard,
		"forms":         TestFormsAreFilledInOnAPhone,
		"drafts":        TestAHalfTypedAnswerOutlastsNavigationAndAReload,
		"typing":        TestTypingOnAfterItsFieldHasClosedIsNoShortcut,
		"double clicks": TestADoubleClickOnCancelRemovesOneMessage,
		"a thread":      TestAThreadFromItsFormToTheArchive,
		"stopping":      TestStopOnANestedSubagentEndsOnlyItsBranch,
		"reading back":  TestThePlaceOfAReaderOutlastsTheTrimmingOfOldRows,
		"reconnecting":  TestACardClosesWhenItsAgentDiesWithTheDaemon,
		"a restart":     TestACardAndItsDraftOutlastAKillAndARestart,
		"markup":        TestMarkupInEveryFieldShowsAsText,
		"every view":    TestEveryViewFitsTheScreenAndNamesItsControls,
		"reviewing":     TestWorkIsReviewedCommentedOnAndMerged,
		"attaching":     TestFilesAreAttachedAndNoneIsLostOrOpened,
		"TLS":           TestTwoDaemonsWorkBehindOneTLSProxyWithPaths,
	} {
		t.Run(name, test)
	}
}
