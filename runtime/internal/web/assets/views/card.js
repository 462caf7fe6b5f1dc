// One request: who asks, what, and the buttons that answer it. Only the stream closes it.

import { aimMs } from "../aim.js";
import { call, explain, isProblem } from "../api.js";
import { h, patch, redraw, reveal } from "../dom.js";
import { cannot, may } from "../holder.js";
import { icon } from "../icons.js";
import { isApproval, isPending, pathOf } from "../records.js";
import { asking } from "../words.js";
import { cardForm } from "./card-form.js";
import { askers, closing, reach, whereItLeads, whereItRuns, whileAway } from "./card-lines.js";
import { age, linkTo } from "./parts.js";
import { hint } from "./toast.js";

/**
 * @import { Link } from "../link.js"
 * @import { Request } from "../records.js"
 */

/** @type {Record<string, string>} By choice, which is a decision or "always". */
const approving = { allow: "Allow", allow_session: "Allow for session", always: "Always", deny: "Deny" };
/** @type {Record<string, string>} */
const answering = { allow: "Answer", deny: "Decline" };

/** @param {string} choice */
const decisionOf = choice => (choice === "always" ? "allow" : choice);

/** @type {WeakMap<Element, Card>} */
const cards = new WeakMap();

/** @param {Element | null} element */
export function cardAround(element) {
  const el = element?.closest(".card");
  return el ? cards.get(el) : undefined;
}

export class Card {
  #link;
  #request;
  #form;
  /** @type {"missing" | "fetching" | "failed" | "shown"} Nobody can approve what they cannot see. */
  #whole;
  #awaited = false;
  #error = "";
  #wasLive = true;
  /** The timer that runs while what it shows is too new to have been read. */
  #fresh = 0;
  #closedAt = Infinity;

  #header = h("header");
  #footer = h("footer");
  #leads = h("p", { class: "leads" });

  /**
   * @param {Link} link
   * @param {Request} request
   */
  constructor(link, request) {
    this.#link = link;
    this.#request = request;
    this.#form = cardForm(request, decision => this.answer(decision));
    this.#whole = request.truncated ? "missing" : "shown";
    const form = h("form", { onsubmit: event => event.preventDefault(), oninput: redraw }, this.#form.el, this.#leads, this.#footer);
    this.el = h("article", { class: "card", tabindex: -1, "data-id": request.id, "aria-label": asking(request) }, this.#header, form);
    cards.set(this.el, this);
    this.#freshen();
  }

  /** In milliseconds, and negative while it is pending. */
  get closedFor() {
    return performance.now() - this.#closedAt;
  }

  /** Whether a person is in one of its fields, with text that was never sent. */
  get holdsTyping() {
    const field = document.activeElement;
    return !this.#request.decision && field instanceof HTMLTextAreaElement && field.value !== "" && this.el.contains(field);
  }

  #freshen() {
    clearTimeout(this.#fresh);
    this.#fresh = setTimeout(() => {
      this.#fresh = 0;
      redraw();
    }, aimMs);
  }

  update() {
    const before = this.#request, { live } = this.#link, isBack = live && !this.#wasLive;
    // A snapshot leaves out what has closed, so how it closed is learnt later.
    this.#request = this.#link.find("requests", before.id) ?? (isPending(before) ? { ...before, status: "closed" } : before);
    const request = this.#request, pending = isPending(request);
    if (!pending && (this.#closedAt === Infinity || request.status !== before.status)) this.#close();
    this.#wasLive = live;
    if (isBack) this.#freshen(); // all that was missed has just landed
    if (live && this.#whole === "missing" || isBack && this.#whole === "failed") void this.#fetchWhole();
    this.el.dataset.status = request.status;
    patch(this.#header, h("span", { class: "kind" }, icon(request.kind)),
      h("div", {}, h("h2", {}, h("span", {}, asking(request)), whereItRuns(this.#link, request)), h("p", { class: "askers" }, askers(this.#link, request))),
      h("a", { class: "age", href: linkTo(request.id), title: "Link to this request" }, age(request.created_at)));
    patch(this.#leads, whereItLeads(this.#link, request));
    patch(this.#footer, pending ? [...this.#buttons(), whileAway(this.#link, request)] : closing(this.#link, request));
  }

  #close() {
    this.#closedAt = performance.now();
    this.#footer.style.minHeight = `${this.#footer.offsetHeight}px`;
    const focus = document.activeElement;
    if (this.el.contains(focus) && !(focus instanceof HTMLTextAreaElement)) this.el.focus({ preventScroll: true });
    this.#form.close(this.#request);
  }

  async #fetchWhole() {
    this.#whole = "fetching";
    try {
      const whole = await call("GET", `v1/${pathOf(this.#request.id)}`), cut = this.#form;
      this.#form = cardForm(whole, decision => this.answer(decision));
      this.#form.note.value ||= cut.note.value;
      this.#form.note.hidden &&= cut.note.hidden;
      const wasInNote = document.activeElement === cut.note;
      cut.el.replaceWith(this.#form.el);
      if (wasInNote) this.#form.note.focus({ preventScroll: true });
      if (!isPending(this.#request)) this.#form.close(this.#request);
      this.#whole = "shown";
      this.#freshen();
    } catch {
      this.#whole = "failed";
    }
    redraw();
  }

  get #labels() {
    return isApproval(this.#request) ? approving : answering;
  }

  /** What the request offers and this browser's token may give, in the buttons' order. */
  get #choices() {
    const { decisions, proposed_rules = [] } = this.#request;
    const isOffered = (/** @type {string} */ choice) => (choice === "always" ? proposed_rules.length > 0 && may("admin") : decisions.includes(choice));
    return may("answer") ? Object.keys(this.#labels).filter(isOffered) : [];
  }

  /**
   * Why a choice cannot be made now, or "".
   * @param {string} choice
   */
  #obstacle(choice) {
    const { note_with = [], provider } = this.#request, decision = decisionOf(choice);
    if (!isPending(this.#request)) return "This request has closed.";
    if (!may("answer")) return cannot("answer");
    if (choice === "always" && !may("admin")) return cannot("add a rule");
    if (!this.#choices.includes(choice)) return "This request does not offer that.";
    if (!this.#link.live) return "Not connected, so this cannot be answered.";
    if (this.#awaited) return "Sending…";
    if (this.#form.note.value.trim() && !note_with.includes(decision)) return `${provider} takes a note only with a denial.`;
    if (decision === "deny" || this.#whole === "shown") return "";
    return this.#whole === "failed" ? "This is only its start: the rest could not be fetched." : "Fetching the whole request…";
  }

  #buttons() {
    if (!may("answer")) return [h("p", { class: "muted" }, cannot("answer"))];
    const { note_with } = this.#request, choices = this.#choices;
    const obstacle = choices.map(choice => this.#obstacle(choice)).find(Boolean);
    return [
      reach(this.#form.request, choices), // the stream's copy may be cut short
      ...choices.map(choice => h("button", {
        "data-key": choice, value: choice, type: choice === "allow" ? "submit" : "button",
        class: `${choice === "allow" ? "primary" : ""} ${this.#obstacle(choice) ? "" : "steady"}`,
        disabled: Boolean(this.#obstacle(choice) || this.#fresh),
        onclick: event => {
          event.preventDefault();
          void this.answer(choice);
        },
      }, this.#labels[choice])),
      note_with && this.#form.note.hidden && h("button", { "data-key": "note", type: "button", class: "quiet add-note", onclick: () => this.addNote() }, "Note"),
      this.#whole === "failed" && h("button", { "data-key": "retry", type: "button", onclick: () => this.#fetchWhole() }, "Try again"),
      h("p", { class: `remark ${!obstacle && this.#error ? "error" : ""}`, role: "status", "data-brief": this.#awaited }, obstacle || this.#error),
    ];
  }

  addNote() {
    if (!isPending(this.#request)) return hint("This request has closed.");
    if (!may("answer")) return hint(cannot("answer"));
    if (!this.#request.note_with) return hint(`${this.#request.provider} takes no note with this request.`);
    this.#form.note.hidden = false;
    this.#form.note.focus();
    redraw();
  }

  /** Reports whether the rules that "always" would add were out of sight. They then no longer are. */
  #revealRules() {
    const rules = this.#footer.querySelector(".rules");
    if (!rules || !reveal(rules)) return false;
    this.#freshen();
    redraw();
    return true;
  }

  /** @param {string} choice */
  async answer(choice) {
    const obstacle = this.#obstacle(choice) || this.#fresh && "This request has only just appeared or changed: read it, and try again.";
    if (obstacle) return hint(obstacle);
    const decision = decisionOf(choice), always = choice === "always";
    if (always && this.#revealRules()) return hint("The rules that this adds were out of sight: read them, and try again.");
    const verdict = { decision, message: this.#form.note.value.trim(), ...(always && { always }), ...(decision !== "deny" && this.#form.read()) };
    if (decision !== "deny" && !this.el.querySelector("form")?.reportValidity()) return;
    this.el.focus({ preventScroll: true }); // the button is about to be disabled
    this.#awaited = true;
    this.#error = "";
    redraw();
    try {
      await call("POST", `v1/${pathOf(this.#request.id)}/answer`, verdict);
    } catch (error) {
      if (!isProblem(error, "request_closed")) {
        this.#awaited = false;
        this.#error = explain(error);
      }
      redraw();
    }
  }
}
