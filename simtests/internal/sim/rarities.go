package sim

import (
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Rarity is a fault or a race that is counted when it really happens. A
// workload that no longer reaches one has stopped testing it.
type Rarity string

var rarities []Rarity

// Rarities lists them all.
func Rarities() []Rarity { return slices.Clone(rarities) }

func rarity(name string) Rarity {
	rarities = append(rarities, Rarity(name))
	return Rarity(name)
}

var (
	crashBeforeCommit   = rarity("crash before a commit")
	crashDuringCommit   = rarity("crash during a commit")
	crashAfterCommit    = rarity("crash between a commit and its effects")
	crashDuringRecovery = rarity("crash during recovery")
	crashDuringShutdown = rarity("crash during shutdown")
	commitFails         = rarity("the disk fails, and the daemon stops")
	slowCommit          = rarity("commits wait for a stalled disk")

	sessionAdopted   = rarity("a session is adopted")
	handedOver       = rarity("a daemon hands over")
	daemonWasPaused  = rarity("a paused daemon continues")
	linkLosesFrames  = rarity("a link breaks with frames on their way")
	batchResent      = rarity("a batch is sent again")
	commandResent    = rarity("a command is sent again")
	staleAttach      = rarity("an old link attaches after a newer one")
	leaseRunsOut     = rarity("a lease runs out")
	shimKilledInGap  = rarity("a shim is killed while there is no daemon")
	shimLostInGap    = rarity("a daemon finds a shim gone")
	pausedShimKilled = rarity("a paused shim is killed")
	codecPanics      = rarity("a codec panics")
	callInGap        = rarity("a tool is called while there is no daemon")
	callRepeated     = rarity("a call is repeated")
	callFenced       = rarity("a stopped turn calls a tool")
	wakeRepeated     = rarity("a wake that was never read is made again")
	drainCalledOff   = rarity("a drain is called off")

	panics = map[string]Rarity{
		"root": rarity("the root panics"), "ledger": rarity("the ledger's actor panics"),
		string(record.KindThread): rarity("a thread panics"), string(record.KindSession): rarity("a session panics"),
		string(record.KindRun): rarity("a run panics"), string(record.KindSubagent): rarity("a subagent panics"),
		string(record.KindTask): rarity("a task panics"),
	}
	panicBetweenSends        = rarity("an actor panics within a message")
	panicInRules             = rarity("the rules panic as they begin")
	panicHalfwayThroughRules = rarity("the rules panic halfway")
	runStrikesOut            = rarity("repeated panics fail a queued run")

	failedStart           = rarity("a provider cannot start")
	slowStarted           = rarity("a provider starts slowly")
	waitsForTheLock       = rarity("a provider waits for the last one to die")
	deathWithOutputUnread = rarity("a provider dies with output unread")
	deathWithReplyUnread  = rarity("a provider dies with input unread")
	processOutlastsKill   = rarity("a process outlasts SIGKILL")
	surveyBlocks          = rarity("a look at the disk never returns")
	interruptIgnored      = rarity("an interrupt is ignored")
	ladderKills           = rarity("the stop ladder ends a session")
	withdrawalThenEnd     = rarity("a withdrawal, then the turn's end")
	endThenWithdrawal     = rarity("the turn's end, then a withdrawal")
	neverWithdrawn        = rarity("a turn ends with a request never withdrawn")
	endRepeated           = rarity("an end is repeated")
	idReused              = rarity("a request's id is reused")
	ownTurnRecorded       = rarity("a provider's own turn becomes a run")
	provokedTurn          = rarity("a Stop provokes a turn")
	conversationLost      = rarity("a conversation cannot be resumed")
	subagentRestarts      = rarity("a subagent is restarted")
	staleByProbe          = rarity("a lost end is found by a probe")
	staleByTimeout        = rarity("a silent subagent times out")

	answerLosesToAnswer   = rarity("an answer loses to another")
	answerLosesToStop     = rarity("an answer loses to a Stop")
	answerMeetsWithdrawal = rarity("a reply crosses a withdrawal")
	stopMeetsTurnEnd      = rarity("a Stop crosses the turn's end")
	stopOnFinishedRun     = rarity("a Stop finds only subagents left")
	promptMeetsOwnTurn    = rarity("a prompt crosses a provider's own turn")
	steerQueuedAfterAll   = rarity("a steered message is queued after all")
	lateRequest           = rarity("a request comes from a stopped owner")
	lateSubagent          = rarity("a subagent comes from a stopped owner")
	requestAfterFinish    = rarity("a request comes under a finished turn")
	requestOutlivesTurn   = rarity("a subagent's request outlives its turn")
	auditRepeats          = rarity("an audit finds an owner missing, and looks again")
	drained               = rarity("a drain waits for work")
	timerRacesMail        = rarity("a timer fires with mail in flight")
	queuePaused           = rarity("a paused daemon leaves a queue alone")
	queueHeld             = rarity("a queue is held behind an unfinished run")
	heldByStopAbove       = rarity("a Stop holds a queue beneath it")
	heldByRestore         = rarity("a restored backup's queue is held")
	heldRunPassed         = rarity("a new prompt passes a held one")
	queueResumed          = rarity("a held queue is resumed")
	grantDecides          = rarity("a grant allows a request")
	trustAsked            = rarity("a project's programs are asked about")
	jobTimedOut           = rarity("a background job runs out of time")
	runWaitsForSlot       = rarity("a run waits for a slot")
	runTimedOut           = rarity("a run passes its deadline")
	sessionReaped         = rarity("an idle session is closed")
	sessionReplaced       = rarity("a session is replaced")

	allowedAlways          = rarity("a request is allowed always")
	ruleDecidesPending     = rarity("a new rule decides a pending request")
	ruleDecidesOnAdoption  = rarity("the next daemon applies a new rule")
	ruleChangeFails        = rarity("a change of the rules is refused after a panic")
	familyRuleReachesChild = rarity("a family's rule decides for a child")
	denialBeatsMode        = rarity("a rule denies what the mode allows")
	denialBeatsGrant       = rarity("a rule denies what was granted")
	editsAsks              = rarity("edits asks about a file")
	readOnlyReads          = rarity("read-only allows plain reading")
	readOnlyUnenforced     = rarity("read-only denies reading to a process that could write")
	autoAsksUnconfined     = rarity("auto asks about a command outside a sandbox")
	childIsSandboxed       = rarity("a child in a narrower mode is sandboxed")
	limitFailsRun          = rarity("a limit fails a run")
	limitPassedAtStart     = rarity("a limit is passed while starting")

	connectionsShare        = rarity("connections share a request")
	hostAskedAgain          = rarity("an allowed host is asked about in a later turn")
	hangUpLeavesRequest     = rarity("a connection hangs up, and another still waits")
	hangUpWithdraws         = rarity("the last connection hangs up")
	answerMeetsHangUp       = rarity("an answer crosses a hang-up")
	dialInGap               = rarity("a host is dialled while there is no daemon")
	admittedInGap           = rarity("a connection is admitted while there is no daemon")
	hostRequestOutlastsKill = rarity("a request about a host outlasts its daemon")

	checkpointFails         = rarity("a checkpoint fails")
	stopOvertakesCheckpoint = rarity("a Stop overtakes a first checkpoint")
	turnOutrunsCheckpoint   = rarity("a turn is over before its first checkpoint")
	cutRunGetsChanges       = rarity("a run that was cut short gets its changes")
	closedTaskGetsChanges   = rarity("a task that has closed gets its last run's changes")
	runsShareCheckout       = rarity("runs overlap in one checkout")
	setupFails              = rarity("a setup fails")
	setupRefused            = rarity("a child's setup is denied")
	setupIsCut              = rarity("a setup is cut short")
	setupEndsInGap          = rarity("a setup ends while there is no daemon")
	newsOutlastsDaemon      = rarity("an agent is told of what an earlier daemon did")
	newsWaitsOutCommand     = rarity("news waits for the prompt after a command")
	forkByProvider          = rarity("a provider forks a conversation")
	forkFails               = rarity("a provider exits when it is to fork")
	forkByTranscript        = rarity("a fork is given a transcript")
	mergeAsked              = rarity("an agent asks to merge a task")
	worktreePruned          = rarity("a worktree is pruned")

	threeDeep           = rarity("tasks nest three deep")
	followUpOpensTask   = rarity("a later message opens a new task")
	slotsRefuseTask     = rarity("a task is refused for want of a slot")
	roomIsMade          = rarity("an idle session makes way for another family's task")
	lateCall            = rarity("a call comes from a closed session")
	taskHeldByProvider  = rarity("only a busy provider holds a task")
	stopTravelsUp       = rarity("a Stop leaves the task above with no work")
	heldTaskStopped     = rarity("a held task is stopped")
	personsRunSurvives  = rarity("a person's run survives a task")
	taskTimedOut        = rarity("a task passes its deadline")
	taskFailsHeld       = rarity("a task fails rather than be held")
	taskCut             = rarity("the daemon's end cuts a task")
	taskWaitsOutRestart = rarity("a task waits for a person across a restart")
	wakeShared          = rarity("results share a wake")
	wakeCannotStart     = rarity("a wake cannot start")
	resultRead          = rarity("a result is read by a tool")
	owedResultDropped   = rarity("an owed result is dropped")

	spentAfterStop        = rarity("a stopped turn says what it has spent")
	spentAsSessionEnds    = rarity("a closed session says what it has spent")
	spentInGap            = rarity("spending is counted by a later daemon")
	lastWordReachesBudget = rarity("a turn's end reaches the budget")
	budgetLowered         = rarity("a lower budget cuts a run")
	budgetRaised          = rarity("a budget that was reached is raised")
	budgetCutsNestedTask  = rarity("a budget cuts a task beneath a task")
	budgetStallsWake      = rarity("a budget stalls a wake")
	heldByBudget          = rarity("a budget holds a queue")
	taskWaitsOutBudget    = rarity("a task waits for a person over its budget")

	retryRings          = rarity("a retry goes at its time")
	retryAskedLate      = rarity("auto-resume is enabled after the failure")
	retryPostponed      = rarity("a retry is given another time")
	retryReplaced       = rarity("a person's prompt replaces a retry")
	retryOutlastsDaemon = rarity("a retry goes under a later daemon")
	retryOverslept      = rarity("the machine sleeps past a retry's time")
	alarmPanics         = rarity("an alarm panics")

	handedOff         = rarity("a thread is handed off")
	outsiderReads     = rarity("an outsider reads a result")
	takeBackStopsTask = rarity("taking a thread back stops a task")
	lateOutsider      = rarity("an outsider calls once its thread is back")

	staleMark                = rarity("an earlier run is marked read")
	compacted                = rarity("a conversation is compacted")
	attachmentOutlastsDaemon = rarity("an attachment is sent under a later daemon")
	threadRenamed            = rarity("a thread changes its name")

	clientReplays      = rarity("a client replays missed changes")
	clientDiesInReplay = rarity("a client dies halfway through a replay")
	clientFallsBehind  = rarity("a stalled client falls behind")
	clientPrunedOut    = rarity("a client's cursor has been pruned")
)

func actorPanics(node string) Rarity {
	kind, _, _ := strings.Cut(node, "_")
	return panics[kind]
}
