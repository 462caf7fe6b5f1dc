//go:build live && linux

package operations

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestPrometheusAlertsOnARequestUntilItIsAnswered(t *testing.T) {
	t.Parallel()
	d := newDaemon(t, `stuck_after = "100ms"`, workersTable())
	d.Serve()
	d.StartWorker("big") // or the queries below would lack its series
	p := startPrometheus(d)
	d.Await("the first scrape", func() bool { return len(p.query(`up{job="reeve"} == 1`)) == 1 })
	expectAlerts := func(want ...string) {
		t.Helper()
		d.Await("the alerts to be "+strings.Join(want, ", "), func() bool { return slices.Equal(p.firing(), want) })
	}

	d.Prompt(d.Thread(), "ask ls")
	request := d.Asked("")
	expectAlerts("ReeveRequestUnanswered info")
	rig.Must(d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Allow}))
	expectAlerts()

	for _, query := range dashboardQueries(t) {
		query = strings.NewReplacer("$instance", ".+", "$__rate_interval", "5m").Replace(query)
		d.Await("data for "+query, func() bool {
			return slices.ContainsFunc(p.query(query), func(s sample) bool { return s.Value[1] != "NaN" })
		})
	}
	// A rule for a series that does not exist is valid, and never fires.
	for _, selector := range matches(`\b((?:reeve|process)_\w+(?:\{.*?\})?)`, kitFile("alerts.yml")) {
		if len(p.query(selector)) == 0 {
			t.Errorf("a rule reads %s, and there is none", selector)
		}
	}
}

// Prometheus starts last, so the count that it sees never rises.
func TestPrometheusAlertsOnALeaseThatRanOutWithNoDaemon(t *testing.T) {
	t.Parallel()
	d := newDaemon(t, `detach_grace = "100ms"`)
	d.Serve()
	d.Prompt(d.Thread(), "ask ls")
	d.Asked("")
	d.Signal(os.Kill)
	d.AwaitNoProcesses()
	d.Serve()
	if expired := d.Metric("reeve_leases_expired_total"); expired != 1 {
		t.Fatalf("%v leases have run out", expired)
	}
	p := startPrometheus(d)
	d.Await("the alert", func() bool { return slices.Equal(p.firing(), []string{"ReeveLeaseExpired warning"}) })
	if risen := p.query(`increase(reeve_leases_expired_total[15m]) > 0`); len(risen) > 0 {
		t.Errorf("the count was seen to rise: %v", risen)
	}
}

// The rules' own tests show that the alert fires once it has been pending for long enough.
func TestPrometheusSeesASessionStayDetachedUntilItsShimAnswers(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.Serve()
	d.Prompt(d.Thread(), "ask ls")
	d.Asked("")
	d.Signal(os.Kill)
	signalShims(d, syscall.SIGSTOP)
	defer signalShims(d, syscall.SIGCONT)
	d.Serve()
	p := startPrometheus(d)
	d.Await("the alert to be pending", func() bool { return len(p.query(`ALERTS{alertname="ReeveSessionDetached"}`)) == 1 })
	signalShims(d, syscall.SIGCONT)
	d.Await("the alert to go", func() bool { return len(p.query(`ALERTS`)) == 0 })
	d.Await("the adoption to show", func() bool { return len(p.query(`reeve_sessions_adopted_total == 1`)) == 1 })
}

// The alerts for a hung shim would page too, and send a person to the wrong machine.
func TestPrometheusSeesAWorkerCutOffAndNoHungShim(t *testing.T) {
	t.Parallel()
	d := newDaemon(t, `interrupt_grace = "100ms"`, workersTable())
	d.Serve()
	w := d.StartWorker("big")
	run := d.Prompt(w.Thread(), "ask ls")
	request := d.Asked("")
	w.Signal(os.Kill)
	w.AwaitStatus(record.Away)
	rig.Must(d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Allow}))
	p := startPrometheus(d)
	d.Await("both alerts to be pending", func() bool { return len(p.query(`ALERTS{alertname=~"ReeveWorker(CutOff|Away)",worker="big"}`)) == 2 })
	if others := p.query(`ALERTS{alertname!~"ReeveWorker.*"}`); len(others) > 0 {
		t.Errorf("there are also %v", others)
	}
	w.Serve()
	rig.Must(d.Wait(d.Context(), run))
	d.Await("the alerts to go", func() bool { return len(p.query(`ALERTS`)) == 0 })
}

func workersTable() string { return fmt.Sprintf("[workers]\nlisten = %q", newAddress()) }

func signalShims(d *rig.Daemon, signal syscall.Signal) {
	for pid, command := range d.Processes() {
		if strings.HasPrefix(command, "agent-shim ") {
			d.Check(syscall.Kill(pid, signal))
		}
	}
}

func TestPromtoolAcceptsTheKitAndTheMetrics(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	d.StartWorker("big")
	d.Finish(d.Thread(), "many 1")
	for _, arguments := range []string{"check metrics", "check config prometheus.yml", "test rules alerts_test.yml"} {
		cmd := exec.CommandContext(d.Context(), filepath.Join(os.Getenv(prometheusVariable), "promtool"), strings.Fields(arguments)...)
		cmd.Dir, cmd.Stdin = kit, strings.NewReader(d.Scrape())
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", arguments, err, out)
		}
	}
}

func dashboardQueries(t *testing.T) (queries []string) {
	var dashboard struct {
		Templating struct{ List []struct{ Query string } }
		Panels     []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}
	if err := json.Unmarshal([]byte(kitFile("grafana.json")), &dashboard); err != nil || len(dashboard.Panels) == 0 {
		t.Fatalf("the dashboard has no panels: %v", err)
	}
	for _, variable := range dashboard.Templating.List {
		queries = append(queries, matches(`label_values\((\w+),`, variable.Query)...)
	}
	for _, panel := range dashboard.Panels {
		if len(panel.Targets) == 0 {
			t.Errorf("the panel %q has no query", panel.Title)
		}
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	return queries
}

type prometheus struct {
	d   *rig.Daemon
	url string
}

type sample struct {
	Metric map[string]string
	Value  [2]any
}

// startPrometheus uses the kit's configuration and rules, with shorter intervals.
func startPrometheus(d *rig.Daemon) prometheus {
	dir, address := d.T.TempDir(), newAddress()
	config := strings.NewReplacer(
		"scrape_interval: 15s", "scrape_interval: 1s", "evaluation_interval: 15s", "evaluation_interval: 250ms",
		"127.0.0.1:7373", strings.TrimPrefix(d.URL, "http://"), "alerts.yml", rig.Must(filepath.Abs(filepath.Join(kit, "alerts.yml"))),
	).Replace(kitFile("prometheus.yml"))
	d.Check(os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600))
	cmd := exec.Command(filepath.Join(os.Getenv(prometheusVariable), "prometheus"),
		"--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address="+address, "--log.level=error")
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{}, d.T.Output()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	d.Check(cmd.Start())
	d.T.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	p := prometheus{d, "http://" + address}
	d.Await("Prometheus to be ready", func() bool {
		reply, err := oneShot.Get(p.url + "/-/ready")
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
	return p
}

func (p prometheus) query(query string) []sample {
	p.d.T.Helper()
	reply, err := oneShot.PostForm(p.url+"/api/v1/query", url.Values{"query": {query}})
	p.d.Check(err)
	defer reply.Body.Close()
	var result struct {
		Error string
		Data  struct{ Result []sample }
	}
	p.d.Check(json.NewDecoder(reply.Body).Decode(&result))
	if result.Error != "" {
		p.d.T.Fatalf("%s: %s", query, result.Error)
	}
	return result.Data.Result
}

// firing returns each alert's name and severity.
func (p prometheus) firing() (alerts []string) {
	for _, s := range p.query(`ALERTS{alertstate="firing"}`) {
		alerts = append(alerts, s.Metric["alertname"]+" "+s.Metric["severity"])
	}
	return alerts
}
