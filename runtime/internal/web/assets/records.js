// The API's records, as far as the page reads them, and what follows from one alone.

/**
 * @typedef {{id: string, status: string, cause?: string, created_at: string, closed_at?: string, actions?: string[]}} Header
 * @typedef {Header & {thread: string, error?: string}} Owned
 *
 * @typedef {{path: string, branch: string, repository?: string, from?: string, merged_into?: string, removed?: boolean,
 *   source?: string, source_worker?: string}} Worktree
 * @typedef {{files: number, added: number, removed: number, paths?: string[], shared_with?: string[], error?: string}} Changes
 * @typedef {{path: string, old_path?: string, status: string, added: number, removed: number, binary?: boolean,
 *   old_mode?: string, new_mode?: string}} FileChange
 *
 * @typedef {{input_tokens: number, cached_input_tokens?: number, output_tokens: number, cost_usd?: number}} Usage
 * @typedef {Usage & {key: string, name?: string, title?: string, deleted?: boolean, unpriced_tokens?: number}} UsageRow
 * @typedef {{name: string, media_type?: string, size?: number}} Attachment
 * @typedef {{text: string, status: string}} Step
 *
 * @typedef {Header & {provider: string, model?: string, cwd: string, mode: string, applied_mode?: string, title?: string,
 *   parent?: string, worktree?: Worktree, fork_of?: string, changes?: Changes, pending_requests: number, settled: boolean,
 *   snoozed_until?: string, archived: boolean, archived_at?: string, queue_held?: boolean, conversation?: string, family?: string, rules?: Rule[],
 *   name?: string, effort?: string, repository?: string, branch?: string, outside?: string, worker?: string, worker_away?: boolean,
 *   last_run?: {id: string, status: string, cause?: string, closed_at: string}, unread?: boolean,
 *   usage?: Usage, delegated_usage?: Usage, max_tokens?: number, max_cost?: number, context?: {used: number, size?: number},
 *   rate_limit?: {used_percent?: number, reached?: boolean, resets_at?: string}, auto_resume?: boolean}} Thread
 * @typedef {Owned & {pid?: number, worker?: string, detached?: boolean, confinement?: {no_writes?: boolean, sandbox?: boolean}}} Session
 * @typedef {Owned & {session?: string, origin: string, prompt?: string, prompt_truncated?: boolean, started_at?: string,
 *   held_by?: string, resumes_at?: string, usage?: Usage, attachments?: Attachment[], fallback_model?: string,
 *   before?: object, after?: object, changes?: Changes, undoes?: string}} Run
 * @typedef {Owned & {owner: string, title?: string, job?: boolean}} Subagent
 * @typedef {Owned & {child_thread: string, title?: string, delivery?: string, wake_error?: string, changes?: Changes}} Task
 * @typedef {Owned & {owner: string, kind: string, request?: string, title?: string, text?: string, steps?: Step[], size: number}} Item
 *
 * @typedef {{id: string, text: string, options?: string[], descriptions?: string[], multiple?: boolean}} Question
 * @typedef {{decision: string, message?: string, answers?: Record<string, string[]>, content?: object, always?: boolean}} Verdict
 * @typedef {Owned & Partial<Verdict> & {owner: string, provider: string, kind: string, title?: string, blocking: boolean,
 *   decisions: string[], command?: string, cwd?: string, diff?: string, plan?: string, tool?: string, input?: unknown, questions?: Question[],
 *   locations?: string[], options?: {name: string, decision?: string}[], programs?: {file: string, text: string}[],
 *   schema?: unknown, truncated?: boolean, answered_by?: string, answered_with?: string,
 *   host?: string, session_covers?: string, proposed_rules?: Rule[], rules?: Rule[],
 *   note_with?: string[], note_unsent?: boolean, delivered?: boolean}} Request
 *
 * @typedef {{threads: Thread, sessions: Session, runs: Run, subagents: Subagent, tasks: Task, requests: Request, items: Item}} Kinds
 * @typedef {{item: string, offset: number, text: string}} Piece
 * @typedef {{[K in keyof Kinds]?: Kinds[K][]} & {text?: Piece[], deleted?: string[]}} Change
 * @typedef {{name: string, available: boolean, default: boolean, mode?: string, model?: string, features?: string[], efforts?: string[]}} Provider
 * @typedef {{id: string, name?: string, description?: string, default?: boolean, efforts?: string[]}} Model
 * @typedef {{provider: string, id: string, title?: string, updated_at?: string, thread?: string}} Conversation
 * @typedef {{id: string, kind: string, created_at: string, thread: string, name?: string, title?: string,
 *   before?: string, match: string, after?: string}} Hit
 *
 * @typedef {{id?: string, effect: string, command?: string, tool?: string, path?: string, host?: string, cwd?: string, created_at?: string}} Rule
 * @typedef {"read" | "answer" | "admin"} Scope
 * @typedef {{name: string, scope: Scope, created_at?: string, token?: string}} Token
 * @typedef {{name: string, status: string, draining?: boolean, since?: string, version?: string, labels: string[], providers: string[],
 *   slots: number, sessions: number, max_mode?: string, refused?: string, join?: string}} Worker
 */

/**
 * @template R
 * @typedef {{items: R[], next?: string}} Page
 */

/** @type {(keyof Kinds)[]} */
export const kinds = ["threads", "sessions", "runs", "subagents", "tasks", "requests", "items"];

/** @type {Record<string, string>} */
const prefixes = { thr: "thread", ses: "session", run: "run", sub: "subagent", tsk: "task", req: "request", itm: "item" };

/** @param {string} id */
export const kindOf = id => prefixes[id.slice(0, 3)];

/**
 * A record's route in the API, and for a thread or a request, in the page.
 * @param {string} id
 */
export const pathOf = id => `${kindOf(id)}s/${encodeURIComponent(id)}`;

/** @type {(record: Header, action: string) => boolean} */
export const offers = (record, action) => record.actions?.includes(action) ?? false;

/**
 * Whether a record is open, or owns something that is. A session that has closed out of its worker's hearing may still have processes.
 * @param {Header & {detached?: boolean}} record
 */
export const isLive = record => !record.closed_at || offers(record, "stop") || Boolean(record.detached);

/** @param {Request} request */
export const isPending = request => request.status === "pending";

/** @param {Request} request */
export const isApproval = request => request.kind !== "question" && request.kind !== "elicitation";

/**
 * Whether a thread is at work, or waits for a person in any way.
 * @param {Thread} thread
 */
export const isUnfinished = thread => standing(thread) !== "idle" || thread.pending_requests > 0;

/**
 * A thread's status, or why it is idle: it is "outside", or "held" until it is resumed.
 * @param {Thread} thread
 */
export function standing(thread) {
  if (thread.status !== "idle") return thread.status;
  if (thread.outside) return "outside";
  return thread.queue_held || offers(thread, "resume") ? "held" : "idle";
}

/**
 * Whether a thread's last run did not complete, though nobody stopped it.
 * @param {Thread} thread
 */
export const hasFailed = ({ last_run }) => last_run !== undefined && last_run.status !== "completed" && last_run.cause !== "stopped";

/**
 * A thread's standing, or "failed" if it has been idle since it did.
 * @param {Thread} thread
 */
export const markOf = thread => (standing(thread) === "idle" && hasFailed(thread) ? "failed" : standing(thread));

/** @param {Thread} thread */
export const canMerge = ({ worktree }) => worktree !== undefined && !worktree.removed;

/**
 * The directory that a person knows a thread by: for a worktree, the repository that its work is merged in.
 * @type {(thread: {cwd?: string, worker?: string, worktree?: Worktree}) => {worker?: string, path?: string}}
 */
export const homeOf = ({ cwd, worker, worktree }) => {
  if (worktree?.source) return { worker: worktree.source_worker, path: worktree.source };
  return { worker, path: worktree ? worktree.repository : cwd };
};

/** @param {Thread} thread */
export function shelfOf(thread) {
  if (thread.archived) return "archived";
  if (thread.snoozed_until && Date.parse(thread.snoozed_until) > Date.now()) return "snoozed";
  return thread.settled ? "settled" : "active";
}

/** @type {(rule: Rule) => [about: string, pattern: string]} */
export const subjectOf = ({ command = "", tool, path, host }) => {
  if (tool) return ["tool", tool];
  if (path) return ["path", path];
  return host ? ["host", host] : ["command", command];
};

/** The name of the token that is in the data directory's token file. */
export const fileToken = "token-file";

/**
 * A time in microseconds, since several records are made in one millisecond.
 * @param {string} time
 */
export const instant = time => Date.parse(time) * 1000 + Number((/\.\d{3}(\d{1,3})/.exec(time)?.[1] ?? "").padEnd(3, "0"));

const utf8 = new TextEncoder();

/** @param {string} [text] */
export const bytesIn = text => utf8.encode(text).length;
