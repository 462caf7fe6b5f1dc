// What the page says about records.

import { homeOf, isApproval, kindOf } from "./records.js";
import { usageInWords } from "./spending.js";
import { oneLine } from "./text.js";

/** @import { Changes, Request, Run, Session, Thread } from "./records.js" */

/** @type {Record<string, string>} Narrowest first. */
export const modes = {
  "read-only": "Allows plain reading, denies the rest",
  ask: "Asks about all that no rule decides",
  edits: "Allows edits in its directory, asks about the rest",
  auto: "Works alone in a sandbox, asks about hosts",
  full: "Allows all that no rule denies",
};

/** @type {Record<string, string>} */
const askings = {
  command: "asks to run a command",
  file_change: "asks to change files",
  tool: "asks to use a tool",
  network: "asks to reach a host",
  trust: "would load this project’s own programs and allow rules",
  question: "has a question",
  elicitation: "asks for information",
};

/** @type {Record<string, string>} */
const decisions = { allow: "allowed", allow_session: "allowed for this session", always: "always allowed", deny: "denied" };

/** @type {Record<string, string>} */
const causes = {
  stopped: "it was stopped",
  turn_ended: "the provider ended the turn",
  provider_withdrew: "the provider no longer needs it",
  provider_exited: "the provider exited",
  start_failed: "the provider could not start",
  resource_limit: "the session had too much memory or too many processes",
  idle: "it had nothing to do",
  replaced: "the session was replaced",
  daemon_shutdown: "the daemon shut down",
  daemon_restart: "the daemon was restarted",
  actor_failed: "Reeve failed, as its log shows",
  stale: "its end was never reported",
  timeout: "it ran out of time",
  dismissed: "the thread was settled or archived",
  run_failed: "an earlier run did not complete",
  budget: "the budget was used up",
  rate_limit: "a rate limit was reached",
  worker_lost: "its worker was lost",
};

/** @type {Record<string, string>} Why a queue is held, where that differs from why a record closed. */
const holds = {
  timeout: "an earlier run ran out of time",
  turn_ended: "the provider cut an earlier run short",
  stopped: "a thread above this one was stopped",
  restored: "the store was put back from a backup",
};

/** @param {Run} run */
export const whyHeld = ({ held_by = "" }) => holds[held_by] ?? causes[held_by] ?? held_by;

/** @type {Record<string, string>} What sends one of a provider's own options. */
export const sentBy = {
  allow: "If you allow, Reeve replies", allow_session: "If you allow for the session, Reeve replies", deny: "If you deny, Reeve replies",
  "": "Reeve never sends the reply",
};

/** @type {Record<string, string>} The runs that are no prompt of a person's. */
export const origins = {
  task: "Task from the parent", wake: "Woken with results", answer: "Your answer", provider: "Begun by the provider", merge: "Conflicts to resolve", undo: "An undo",
  compact: "Compacting the conversation", retry: "Going on after a rate limit",
};

const maxTurnName = 60;

/** @param {Run} run */
export function turnName({ origin, prompt = "" }) {
  const name = origins[origin] ?? oneLine(prompt);
  return name.length > maxTurnName ? `${name.slice(0, maxTurnName).toWellFormed()}…` : name;
}

/** @param {string} text */
export const capital = text => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(n: number, noun: string) => string} */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {Changes} changes */
export const changeCounts = ({ files, added, removed, error }) => (error ? "no checkpoint" : `${count(files, "file")} +${added} −${removed}`);

/** @param {{name?: string, title?: string}} [thread] */
export const threadName = thread => (thread ? [thread.name, thread.title].filter(Boolean).join(": ") || "New thread" : "A thread");

/** @param {string} [worker] */
export const machineName = worker => worker || "the daemon’s machine";

/** @param {Request} request */
export const asking = request => `${request.provider} ${request.plan ? "asks to carry out a plan" : askings[request.kind] ?? "asks"}`;

/** @param {Request} request */
export const gist = request => oneLine(request.questions?.[0]?.text || request.command || request.title || request.tool || request.kind);

/**
 * A record's status. The API calls work that ran out of time interrupted, as if someone had stopped it.
 * @param {{status: string, cause?: string}} record
 */
export const statusOf = ({ status, cause }) => (status === "interrupted" && cause === "timeout" ? "timed out" : status);

/** @param {{status: string, cause?: string}} record */
export function ending(record) {
  const status = statusOf(record), { cause } = record;
  return capital(status) + (cause && status !== "timed out" ? `: ${causes[cause] ?? cause}` : "");
}

/**
 * How a request closed.
 * @param {Request} request
 * @param {boolean} [elsewhere] it was not answered with this browser's token
 */
export function outcome(request, elsewhere) {
  const { decision, cause, owner } = request;
  if (request.kind === "network" && cause === "provider_withdrew") return "Withdrawn: the connection gave up waiting";
  if (!decision) return cause === "stopped" ? `Withdrawn: the ${kindOf(owner)} was stopped` : ending(request);
  const verdict = isApproval(request) ? decisions[request.always ? "always" : decision] ?? decision : decision === "deny" ? "declined" : "";
  if (request.answered_by === "rule") return `${capital(verdict)} by ${request.rules?.length === 1 ? "a rule" : "rules"}`;
  if (request.answered_by === "mode") return `${capital(verdict)} by the thread’s mode`;
  if (request.answered_by === "grant") return "Allowed earlier for this session";
  return elsewhere ? `Answered elsewhere${verdict && `: ${verdict}`}` : capital(verdict || "answered");
}

/**
 * @param {Request} request
 * @param {string} [awaited] the worker that its answer waits for
 */
export const undelivered = (request, awaited) => (awaited ? `Not yet delivered: ${awaited} is away` : `Not known to have reached ${request.provider}`);

/**
 * What was answered, beside the decision.
 * @param {Request} request
 */
export const said = ({ answers = {}, content, message, note_unsent }) => [
  ...Object.values(answers).map(answer => answer.join(", ")), content && JSON.stringify(content),
  message && (note_unsent ? `Not passed on: ${message}` : message),
].filter(Boolean).join(" · ");

/**
 * What a run that has ended took.
 * @param {Run} run
 */
export function runFacts({ closed_at = "", started_at = closed_at, usage, fallback_model }) {
  const took = Date.parse(closed_at) - Date.parse(started_at);
  return [took >= 1000 && span(took), usage && usageInWords(usage), fallback_model && `fell back to ${fallback_model}`].filter(Boolean).join(" · ");
}

/**
 * What the kernel keeps a session from doing, and its process while it has one.
 * @param {Session} session
 */
export function sessionFacts({ confinement = {}, status, pid, closed_at, worker, detached }) {
  if (worker && detached && (closed_at || status === "interrupting")) return `not yet delivered to ${worker}`;
  const process = pid && !closed_at ? [`pid ${pid}`, detached && "detached"] : [];
  return [confinement.sandbox && "sandboxed", confinement.no_writes && "cannot write", ...process].filter(Boolean).join(", ");
}

/**
 * A duration in its largest unit.
 * @param {number} ms
 */
export function span(ms) {
  const seconds = Math.max(Math.floor(ms / 1000), 0);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 48 * 3600 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86400)}d`;
}

/** @type {[unit: string, seconds: number][]} */
const units = [["day", 86400], ["hour", 3600], ["minute", 60]];

/**
 * A duration that someone has set, which is not to be rounded.
 * @param {number} seconds
 */
export function period(seconds) {
  const [unit, length] = units.find(([, length]) => seconds % length === 0) ?? ["second", 1];
  return count(seconds / length, unit);
}

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} time */
export const date = time => dates.format(Date.parse(time));

const times = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

/**
 * A time that is to come, with its date unless that is today's.
 * @param {string} time
 */
export const whenDue = time => (new Date(time).toDateString() === new Date().toDateString() ? times : dates).format(Date.parse(time));

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1 << 10) return count(bytes, "byte");
  if (bytes < 1 << 20) return `${Math.round(bytes / (1 << 10))} KiB`;
  return bytes < 1 << 30 ? `${(bytes / (1 << 20)).toFixed(1)} MiB` : `${(bytes / (1 << 30)).toFixed(1)} GiB`;
}

/** @param {string} path */
const folder = path => path.split(/[\\/]/).findLast(Boolean) ?? path;

/**
 * Where a thread works, in short.
 * @param {Thread} thread
 */
export function whereabouts(thread) {
  const { cwd, worktree } = thread;
  if (!worktree) return folder(thread.repository ?? cwd) + (thread.branch ? ` on ${thread.branch}` : "");
  const { branch, merged_into, removed } = worktree, repository = homeOf(thread).path ?? "worktree";
  return [`${folder(repository)} on ${branch}`, merged_into && `last merged into ${merged_into}`, removed && "pruned"].filter(Boolean).join(", ");
}
