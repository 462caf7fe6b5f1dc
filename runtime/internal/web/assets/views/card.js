// One request: who asks, what, and the buttons that answer it. Only the stream closes it.

import { call, explain, isProblem } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { isApproval, isPending, pathOf } from "../records.js";
import { asking, outcome, threadName } from "../words.js";
import { asked } from "./asked.js";
import { fieldsOf } from "./fields.js";
import { age, linkTo } from "./parts.js";

/**
 * @import { Link } from "../link.js"
 * @import { Request, Verdict } from "../records.js"
 */

/** How long a card that has appeared or moved ignores clicks, which were meant for what was there before. */
const holdMs = 500;
/** Of a longer chain of subagents, the nearest are named. */
const maxAskers = 6;

/** @type {Record<string, string>} */
const approving = { allow: "Allow", allow_session: "Allow for session", deny: "Deny" };
/** @type {Record<string, string>} */
const answering = { allow: "Answer", deny: "Decline" };

export class Card {
  #link;
  #request;
  /** @type {"missing" | "fetching" | "failed" | "shown"} Nobody can approve what they cannot see. */
  #whole = "missing";
  /** @type {() => Partial<Verdict>} */
  #filledIn = () => ({});
  /** The decision that this card has sent, unless that was refused. */
  #sent = "";
  #awaited = false;
  #error = "";
  #wasLive = true;
  /** The timer that ends a hold. */
  #holding = 0;
  #closedAt = Infinity;

  #header = h("header");
  #body = h("fieldset", { class: "asked" });
  #footer = h("footer");
  #note = h("input", { class: "note", hidden: true, maxlength: 4000, "aria-label": "Note" });
  #form = h("form", { onsubmit: event => event.preventDefault() }, this.#body, this.#note, this.#footer);

  /**
   * @param {Link} link
   * @param {Request} request
   */
  constructor(link, request) {
    this.#link = link;
    this.#request = request;
    this.el = h("article", { class: "card", tabindex: -1, "data-id": request.id, "aria-label": asking(request) }, this.#header, this.#form);
    this.#note.placeholder = isApproval(request) ? "Why not, or what to do instead. Enter denies." : "A note for the agent";
    this.#note.onkeydown = event => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault(); // or the form's first button, which allows, would be pressed
      if (isApproval(request)) void this.#answer("deny");
    };
    this.#show(request);
    this.hold();
  }

  /** Where the buttons are on the screen. */
  get place() {
    return this.#footer.getBoundingClientRect().top;
  }

  /** In milliseconds, and negative while it is pending. */
  get closedFor() {
    return performance.now() - this.#closedAt;
  }

  hold() {
    for (const button of this.#footer.querySelectorAll("button")) button.disabled ||= button.value !== "";
    clearTimeout(this.#holding);
    this.#holding = setTimeout(() => {
      this.#holding = 0;
      redraw();
    }, holdMs);
  }

  /** @param {Request | undefined} request as the stream has it now */
  update(request) {
    // A snapshot leaves out what has closed, and so does not say how.
    if (request || isPending(this.#request)) this.#request = request ?? { ...this.#request, status: "closed" };
    const { id, kind, status, created_at } = this.#request, pending = isPending(this.#request);
    if (!pending && this.#closedAt === Infinity) this.#close();
    const { live } = this.#link, isBack = live && !this.#wasLive;
    this.#wasLive = live;
    if (isBack) this.hold(); // all that was missed has just landed
    if (live && this.#whole === "missing" || isBack && this.#whole === "failed") void this.#fetchWhole();
    this.el.dataset.status = status;
    if (pending || !this.#header.firstChild) {
      patch(this.#header, h("span", { class: "kind" }, icon(kind)),
        h("div", {}, h("h2", {}, asking(this.#request)), h("p", { class: "askers" }, this.#askers())),
        h("a", { class: "age", href: linkTo(id), title: "Link to this request" }, age(created_at)));
    }
    patch(this.#footer, pending ? this.#buttons() : this.#outcome());
  }

  #close() {
    this.#closedAt = performance.now();
    this.#footer.style.minHeight = `${this.#footer.offsetHeight}px`;
    if (this.el.contains(document.activeElement)) this.el.focus({ preventScroll: true });
    this.#body.disabled = this.#note.disabled = true;
  }

  /** @param {Request} request */
  #show(request) {
    const fields = fieldsOf(request);
    this.#body.replaceChildren(...asked(request), ...fields.elements);
    this.#filledIn = fields.read;
    if (!request.truncated) this.#whole = "shown";
  }

  async #fetchWhole() {
    this.#whole = "fetching";
    try {
      this.#show(await call("GET", `v1/${pathOf(this.#request.id)}`));
      this.hold();
    } catch {
      this.#whole = "failed";
    }
    redraw();
  }

  /** From the top-level thread down to the subagent that asks. */
  #askers() {
    const { threads, subagents } = this.#link.records, { thread: own, owner } = this.#request, chain = [];
    for (let subagent = subagents.get(owner); subagent && chain.length < maxAskers; subagent = subagents.get(subagent.owner)) {
      chain.unshift(h("span", { title: "Subagent" }, icon("subagent"), h("span", { class: "clip" }, subagent.title || "Subagent")));
    }
    for (let id = /** @type {string | undefined} */ (own); id; ) {
      const thread = threads.get(id), kind = thread?.parent ? "task" : "thread";
      if (!thread && id !== own) break;
      chain.unshift(h("a", { href: linkTo(id), title: kind === "task" ? "Task" : "Thread" }, icon(kind), h("span", { class: "clip" }, threadName(thread))));
      id = thread?.parent;
    }
    return chain;
  }

  /**
   * Why a decision cannot be given now, or "".
   * @param {string} decision
   */
  #obstacle(decision) {
    if (!this.#link.live) return "Not connected, so this cannot be answered.";
    if (this.#awaited) return "Sending…";
    if (decision === "deny" || this.#whole === "shown") return "";
    return this.#whole === "failed" ? "This is only its start: the rest could not be fetched." : "Fetching the whole request…";
  }

  /** @param {string} decision */
  #accepts(decision) {
    return isPending(this.#request) && !this.#obstacle(decision) && !this.#holding;
  }

  #buttons() {
    const labels = isApproval(this.#request) ? approving : answering, obstacle = this.#obstacle("allow");
    const addNote = () => {
      this.#note.hidden = false;
      this.#note.focus();
      redraw();
    };
    return [
      ...this.#request.decisions.filter(decision => decision in labels).map(decision => h("button", {
        "data-key": decision, value: decision, type: decision === "allow" ? "submit" : "button",
        class: `${decision === "allow" ? "primary" : ""} ${this.#obstacle(decision) ? "" : "steady"}`, disabled: !this.#accepts(decision),
        onclick: event => {
          event.preventDefault();
          void this.#answer(decision);
        },
      }, labels[decision])),
      this.#note.hidden && h("button", { "data-key": "note", type: "button", class: "quiet steady add-note", onclick: addNote }, "Note"),
      this.#whole === "failed" && h("button", { "data-key": "retry", type: "button", onclick: () => this.#fetchWhole() }, "Try again"),
      h("p", { class: `remark ${!obstacle && this.#error ? "error" : ""}`, role: "status", "data-brief": this.#awaited }, obstacle || this.#error),
    ];
  }

  #outcome() {
    const { decision, status } = this.#request, mark = !decision ? "dash" : decision === "deny" ? "cross" : "check";
    const text = status === "closed" ? "No longer pending" : outcome(this.#request, decision !== this.#sent);
    return [h("p", { class: `outcome ${mark}`, role: "status" }, icon(mark), text)];
  }

  /** @param {string} decision */
  async #answer(decision) {
    if (!this.#accepts(decision) || decision !== "deny" && !this.#form.reportValidity()) return;
    const verdict = { decision, message: this.#note.value.trim(), ...(decision !== "deny" && this.#filledIn()) };
    this.el.focus({ preventScroll: true }); // the button is about to be disabled
    [this.#sent, this.#awaited, this.#error] = [decision, true, ""];
    redraw();
    try {
      await call("POST", `v1/${pathOf(this.#request.id)}/answer`, verdict);
    } catch (error) {
      if (isProblem(error, "request_closed")) this.#sent = "";
      else [this.#awaited, this.#error] = [false, explain(error)];
      redraw();
    }
  }
}
