// The rows of a timeline.

import { explain } from "../api.js";
import { arrange, h, patch, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { Markdown } from "../markdown.js";
import { oneLine, uncoloured } from "../text.js";
import { maxTextBytes } from "../texts.js";
import { capital, ending, gist, outcome, said, size, statusOf } from "../words.js";
import { deliveryWarning, dot, linkTo, unseen } from "./parts.js";
import { checklist, planTitle, splitPlan } from "./plan.js";
import { runEnding } from "./run-ending.js";
import { tally } from "./tally.js";
import { toast } from "./toast.js";

/**
 * @import { Link } from "../link.js"
 * @import { Item, Owned, Request, Task } from "../records.js"
 * @typedef {{el: HTMLElement, update: (record: any, above?: Owned) => void}} Row
 */

/** The rows that keep no state of their own. */
export const lines = {
  ending: runEnding,

  /** @type {(request: Request, link: Link) => HTMLElement} */
  request: (request, link) => h("a", { class: "line", href: linkTo(request.id) },
    icon(!request.decision ? "dash" : request.decision === "deny" ? "cross" : "check"), h("b", {}, outcome(request)),
    h("span", { class: "clip" }, [gist(request), said(request)].filter(Boolean).join(" — ")), deliveryWarning(link, request)),

  /** @type {(notice: Item, link: Link) => HTMLElement} The notice that a task is blocked gives only ids, and is not renewed when that is over. */
  blocked({ owner, request: id = "" }, link) {
    const request = link.find("requests", id);
    return h("a", { class: "line", href: linkTo(id), title: link.records.tasks.get(owner)?.title },
      icon(request?.kind ?? "info"), h("b", {}, "A task asked"), h("span", { class: "clip" }, request ? gist(request) : "…"),
      request && h("small", {}, dot(request.status), request.decision ? outcome(request) : capital(request.status)));
  },

  /** @param {Task} task */
  task: task => h("a", { class: "line", href: linkTo(task.child_thread) },
    icon("task"), h("b", {}, "Delegated"), h("span", { class: "clip" }, task.title),
    h("small", { title: ending(task) }, dot(task.status), capital(statusOf(task))), tally(task.changes)),
};

/** @type {(link: Link, draw: (record: any, link: Link) => HTMLElement) => Row} */
export const lineRow = (link, draw) => {
  const el = h("div", { class: "row" });
  /** @type {Owned | undefined} */
  let shown;
  return {
    el,
    update(record) {
      const readsLink = draw === lines.blocked || draw === lines.ending || record.delivered === false;
      if (record === shown && !readsLink) return;
      shown = record;
      patch(el, draw(record, link));
    },
  };
};

/** @param {Item} item one that folds */
function titleOf(item) {
  if (item.kind === "plan") return planTitle(item);
  if (item.kind === "reasoning") return item.title || (item.status === "open" ? "Thinking" : "Reasoning");
  return oneLine(item.title ?? "") || "Tool";
}

/** @type {(link: Link, first: Item) => Row} */
export const itemRow = (link, { id, kind, owner }) => {
  const speaks = ["message", "reasoning", "plan"].includes(kind), folds = ["tool", "reasoning", "plan"].includes(kind);
  const steps = kind === "plan" ? h("ul", { class: "checklist" }) : undefined;
  const markdown = speaks ? new Markdown() : undefined, body = markdown?.el ?? h(kind === "tool" ? "pre" : "p", { class: "plain" });
  const speaker = h("p", { class: "speaker" }), summary = h("summary"), foot = h("footer");
  const details = folds ? h("details", { open: kind === "plan", ontoggle: refresh }, summary) : undefined;
  const holder = details ?? h("div", { class: kind === "steer" && "prompt" });
  const el = h("div", { class: "row", "data-kind": kind, "data-subagent": owner.startsWith("sub_") }, speaker, holder);
  /** @type {Item | undefined} */
  let shown;
  let label = "", fetchedUnasked = false;

  function refresh() {
    shown = undefined;
    redraw();
  }

  async function fetchAll() {
    const fetching = link.texts.fetch(id);
    refresh();
    await fetching.catch(error => toast(explain(error)));
    refresh();
  }

  /** @param {Item} item */
  function showText(item) {
    const { text, bytes } = link.texts.of(item);
    // What is added to a reply can be shown only once all that came before the page did is there.
    if (speaks && item.status === "open" && bytes < item.size && bytes < maxTextBytes / 2 && !fetchedUnasked) {
      fetchedUnasked = true;
      void fetchAll();
    }
    const plan = steps && splitPlan(item, text, bytes >= item.size);
    if (plan) patch(steps, checklist(plan.steps));
    if (markdown) markdown.show(plan?.prose ?? text, item.status === "open");
    else patch(body, uncoloured(text) || (kind === "tool" && "No output"));
    // The limit may fall within a character.
    const atLimit = bytes > maxTextBytes - 4, all = item.size > maxTextBytes ? `the first ${size(maxTextBytes)} of` : "all";
    patch(foot,
      bytes < item.size && (atLimit ? `The first ${size(bytes)} of ${size(item.size)}. The API has the rest, at /v1/items/${id}/content.`
        : h("button", { class: "quiet", disabled: link.texts.isFetching(id), onclick: fetchAll }, `Show ${all} ${size(item.size)}`)),
      kind === "steer" && ({ open: "Steering…", done: "Steered" }[item.status] ?? "Not taken by the provider"));
  }

  /** @type {Row["update"]} */
  const update = (/** @type {Item} */ item, above) => {
    const opensSpeech = owner.startsWith("sub_") && !(above && "size" in above && "owner" in above && above.owner === owner);
    const name = opensSpeech ? link.find("subagents", owner)?.title || "Subagent" : "";
    if (name !== label) patch(speaker, name && [icon("subagent"), h("span", { class: "clip" }, name)]);
    label = name;
    if (item === shown) return;
    shown = item;
    if (details) {
      patch(summary, icon("next"), h("span", { class: "clip", title: item.title }, titleOf(item)),
        item.status === "done" ? unseen("done") : h("small", {}, dot(item.status), item.status === "open" ? unseen("running") : capital(item.status)));
    }
    // What is folded away is not even built.
    const unfolded = !details || details.open;
    arrange(holder, [details && summary, ...(unfolded ? [body, steps, foot] : [])].filter(part => part !== undefined));
    if (unfolded) showText(item);
  };
  return { el, update };
};
