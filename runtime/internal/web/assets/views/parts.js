// Small pieces that several views have.

import { call, explain } from "../api.js";
import { h } from "../dom.js";
import { may } from "../holder.js";
import { icon } from "../icons.js";
import { instant, kindOf, offers, pathOf } from "../records.js";
import { count, date, machineName, span, threadName, undelivered } from "../words.js";
import { localWorker } from "../workers.js";
import { toast } from "./toast.js";

/**
 * @import { Child } from "../dom.js"
 * @import { Link } from "../link.js"
 * @import { Header, Request, Session, Thread } from "../records.js"
 */

/**
 * A status as a shape and a colour. Its word goes beside it.
 * @param {string} status
 */
export const dot = status => h("span", { class: "dot", "data-status": status, "aria-hidden": "true" });

/** @param {string} text */
export const unseen = text => h("span", { class: "unseen" }, text);

/** @param {number} pending */
export const badge = pending =>
  pending > 0 && h("span", { class: "badge" }, h("span", { "aria-hidden": "true" }, String(pending)), unseen(count(pending, "pending request")));

/** @param {Thread} thread */
export const unreadMark = thread => thread.unread && h("span", { class: "unread", title: "Unread" }, unseen("unread"));

/**
 * The machine that something runs on.
 * @param {{worker?: string, worker_away?: boolean}} thread
 */
export const machineTag = ({ worker, worker_away }) => h("span", { class: "machine", "data-away": Boolean(worker_away), title: `On ${machineName(worker)}` },
  icon("worker"), unseen(" on "), h("span", { class: "worker-name" }, worker ?? localWorker), worker_away && h("span", { class: "is-away" }, " (away)"));

/** @param {string} time */
export const age = time => h("time", { datetime: time, title: date(time) }, span(Date.now() - Date.parse(time)));

/** @type {(thread: {name?: string, title?: string}) => Child[]} */
export const threadLabel = thread => (thread.name ? [h("code", { class: "name" }, thread.name), thread.title && ` ${thread.title}`] : [threadName(thread)]);

/** @type {(used: number, whole: number) => HTMLElement} Its numbers go beside it. */
export const meter = (used, whole) => h("progress", { value: used, max: whole || 1, "aria-hidden": "true", "data-full": used >= whole });

/** @param {string} id of a thread or a request */
export const linkTo = id => `#/${pathOf(id)}`;

/** @type {(thread: string, run?: string) => string} */
export const linkToChanges = (thread, run) => `${linkTo(thread)}/changes${run ? `/${encodeURIComponent(run)}` : ""}`;

/** @type {(name: string, title: string, ...text: Child[]) => HTMLElement} */
export const empty = (name, title, ...text) => h("div", { class: "empty" }, icon(name), h("h2", {}, title), h("p", {}, text));

/** @type {(link: Link, thread: Thread) => string | undefined} The thread that one is a fork of. */
export const forkSource = (link, { fork_of = "" }) => (kindOf(fork_of) === "run" ? link.find("runs", fork_of)?.thread : fork_of);

export const threadGone = () => empty("thread", "This thread was not found", "It may have been deleted. ", h("a", { href: "#/threads" }, "See all threads"));

/** @type {(bar: Child[], ...content: Child[]) => HTMLElement} A view with a bar, and one column that scrolls. */
export const page = (bar, ...content) =>
  h("div", { class: "view" }, h("header", { class: "bar" }, bar), h("div", { class: "scroller" }, h("div", { class: "column" }, content)));

/**
 * The worker that an answer waits for. One that was given in an earlier session has missed its chance.
 * @type {(link: Link, request: Request) => string | undefined}
 */
const awaitedWorker = (link, request) => {
  const { worker, worker_away } = link.records.threads.get(request.thread) ?? {};
  const canTakeIt = (/** @type {Session} */ session) =>
    session.thread === request.thread && session.detached && instant(session.created_at) <= instant(request.created_at);
  return worker_away && [...link.records.sessions.values()].some(canTakeIt) ? worker : undefined;
};

/**
 * An answer is undelivered for its first moment too, so the style shows this only after a while.
 * @type {(link: Link, request: Request) => Child}
 */
export const deliveryWarning = (link, request) =>
  request.delivered === false && h("small", { class: "undelivered" }, undelivered(request, awaitedWorker(link, request)));

/** @type {(label: string, control: HTMLElement, help?: HTMLElement) => HTMLElement} */
export const field = (label, control, help) => h("label", { class: "field" }, h("span", {}, label), control, help);

/** @type {(input: HTMLElement, label: string, hint: Child) => HTMLElement} */
export const choice = (input, label, hint) => h("label", { class: "choice" }, input, h("span", {}, label, h("small", {}, hint)));

/** The attributes of a field whose text a phone must not improve. */
export const verbatim = { class: "mono", autocapitalize: "off", autocorrect: "off", autocomplete: "off", spellcheck: "false" };

export const nameInput = () => h("input", { ...verbatim, name: "name", placeholder: "Optional" });

/** @param {HTMLElement} input */
export const nameField = input => field("Name", input, h("small", {}, "It stands for the thread’s id in commands."));

export const isTouch = () => matchMedia("(pointer: coarse)").matches;

/**
 * A field that grows with its text. Enter submits it, and Shift+Enter begins a line.
 * @param {import("../dom.js").Attributes} attributes
 * @param {(modified: boolean) => unknown} submit is told whether Ctrl or Command was down
 */
export function textField(attributes, submit) {
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const modified = event.metaKey || event.ctrlKey;
    // A touch keyboard has no Shift+Enter, so there Enter is a new line.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !modified && isTouch()) return;
    event.preventDefault();
    if (!event.repeat) submit(modified);
  }
  return h("textarea", { rows: 1, ...attributes, "data-grows": true, onkeydown });
}

/**
 * Gives a command, and says so if it fails. What it changes arrives on the stream.
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export const command = (method, path, body) => call(method, `v1/${path}`, body).then(() => true, error => {
  toast(explain(error));
  return false;
});

/** @type {(link: Link, record: Header, name: string, label?: string) => Child} */
export const stopButton = (link, record, name, label = "Stop") => offers(record, "stop") && may("answer") && h("button", {
  class: "stop", "data-key": `stop ${record.id}`, "aria-label": `${label} ${kindOf(record.id)}: ${name}`, disabled: !link.live,
  onclick: () => command("POST", `${pathOf(record.id)}/stop`),
}, icon("stop"), h("span", {}, label));
