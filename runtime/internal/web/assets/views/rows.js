// The rows of a timeline.

import { content, explain } from "../api.js";
import { arrange, h, patch, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { maxTextBytes } from "../link.js";
import { Markdown } from "../markdown.js";
import { bytesIn } from "../records.js";
import { oneLine, uncoloured } from "../text.js";
import { capital, date, effort, ending, gist, origins, outcome, said, size } from "../words.js";
import { dot, linkTo, stopButton, unseen } from "./parts.js";
import { toast } from "./toast.js";

/**
 * @import { Link } from "../link.js"
 * @import { Item, Owned, Request, Run, Task } from "../records.js"
 * @typedef {{el: HTMLElement, update: (record: any, above?: Owned) => void}} Row
 */

/** The rows that keep no state of their own. */
export const lines = {
  /** @type {(run: Run, link: Link) => HTMLElement} */
  prompt(run, link) {
    const text = h("p", { class: "plain" }, run.prompt, run.prompt_truncated && "…");
    if (run.origin === "wake" || run.origin === "answer" || run.origin === "provider") {
      return run.prompt ? h("details", {}, h("summary", {}, icon("next"), origins[run.origin]), text) : h("p", { class: "line" }, icon("info"), origins[run.origin]);
    }
    return h("div", { class: `prompt ${run.status}`, title: date(run.created_at) },
      run.origin !== "user" && h("small", {}, origins[run.origin] ?? run.origin), text,
      run.status === "queued" && h("footer", {}, run.held_by ? "Held" : "Queued", stopButton(link, run, oneLine(run.prompt ?? ""), "Cancel")));
  },

  /** @param {Run} run */
  ending: run => h("div", { class: `ending ${run.status}` },
    h("p", {}, [ending(run), effort(run)].filter(Boolean).join(" · ")), run.error && h("pre", {}, uncoloured(run.error))),

  /** @param {Request} request */
  request: request => h("a", { class: "line", href: linkTo(request.id) },
    icon(!request.decision ? "dash" : request.decision === "deny" ? "cross" : "check"), h("b", {}, outcome(request)),
    h("span", { class: "clip" }, [gist(request), said(request)].filter(Boolean).join(" — "))),

  /** @type {(notice: Item, link: Link) => HTMLElement} The notice that a task is blocked gives only ids, and is not renewed when that is over. */
  blocked({ owner, request: id = "" }, { records }) {
    const request = records.requests.get(id);
    return h("a", { class: "line", href: linkTo(id), title: records.tasks.get(owner)?.title },
      icon(request?.kind ?? "info"), h("b", {}, "A task asked"), h("span", { class: "clip" }, request ? gist(request) : id),
      request && h("small", {}, dot(request.status), request.decision ? outcome(request) : capital(request.status)));
  },

  /** @param {Task} task */
  task: task => h("a", { class: "line", href: linkTo(task.child_thread) },
    icon("task"), h("b", {}, "Delegated"), h("span", { class: "clip" }, task.title), h("small", {}, dot(task.status), capital(task.status))),
};

/** @type {(link: Link, draw: (record: any, link: Link) => HTMLElement) => Row} */
export const lineRow = (link, draw) => {
  const el = h("div", { class: "row" });
  /** @type {Owned | undefined} */
  let shown;
  return {
    el,
    update(record) {
      if (record === shown && record.status !== "queued" && draw !== lines.blocked) return; // those two read the link too
      shown = record;
      patch(el, draw(record, link));
    },
  };
};

/** @type {(link: Link, first: Item) => Row} */
export const itemRow = (link, { id, kind, owner }) => {
  const speaks = kind === "message" || kind === "reasoning", folds = kind === "tool" || kind === "reasoning";
  const markdown = speaks ? new Markdown() : undefined, body = markdown?.el ?? h(kind === "tool" ? "pre" : "p", { class: "plain" });
  const speaker = h("p", { class: "speaker" }), summary = h("summary"), foot = h("footer");
  const details = folds ? h("details", { ontoggle: refresh }, summary) : undefined;
  const holder = details ?? h("div", { class: kind === "steer" && "prompt" });
  const el = h("div", { class: "row", "data-kind": kind, "data-subagent": owner.startsWith("sub_") }, speaker, holder);
  /** @type {Item | undefined} */
  let shown;
  let fetched = { text: "", bytes: 0 }, fetching = false, label = "";

  function refresh() {
    shown = undefined;
    redraw();
  }

  async function fetchAll() {
    fetching = true;
    refresh();
    try {
      const text = await content(id, maxTextBytes);
      fetched = { text, bytes: bytesIn(text) };
    } catch (error) {
      toast(explain(error));
    }
    fetching = false;
    refresh();
  }

  /** @param {Item} item */
  function showText(item) {
    const streamed = link.textOf(item), { text, bytes } = fetched.bytes > streamed.bytes ? fetched : streamed;
    if (markdown) markdown.show(text, item.status === "open");
    else patch(body, uncoloured(text) || (kind === "tool" && "No output"));
    // The limit may fall within a character.
    const atLimit = bytes > maxTextBytes - 4, all = item.size > maxTextBytes ? `the first ${size(maxTextBytes)} of` : "all";
    patch(foot,
      bytes < item.size && (atLimit ? `The first ${size(bytes)} of ${size(item.size)}. The API has the rest, at /v1/items/${id}/content.`
        : h("button", { class: "quiet", disabled: fetching, onclick: fetchAll }, `Show ${all} ${size(item.size)}`)),
      kind === "steer" && ({ open: "Steering…", done: "Steered" }[item.status] ?? "Not taken by the provider"));
  }

  /** @type {Row["update"]} */
  const update = (/** @type {Item} */ item, above) => {
    const opensSpeech = owner.startsWith("sub_") && !(above && "size" in above && "owner" in above && above.owner === owner);
    const name = opensSpeech ? link.records.subagents.get(owner)?.title || "Subagent" : "";
    if (label !== (label = name)) patch(speaker, name && [icon("subagent"), h("span", { class: "clip" }, name)]);
    if (item === shown) return;
    shown = item;
    if (details) {
      const title = kind === "reasoning" ? item.title || (item.status === "open" ? "Thinking" : "Reasoning") : oneLine(item.title ?? "") || "Tool";
      patch(summary, icon("next"), h("span", { class: "clip", title: item.title }, title),
        item.status === "done" ? unseen("done") : h("small", {}, dot(item.status), item.status === "open" ? unseen("running") : capital(item.status)));
    }
    // What is folded away is not even built.
    const unfolded = !details || details.open;
    arrange(holder, [...(details ? [summary] : []), ...(unfolded ? [body, foot] : [])]);
    if (unfolded) showText(item);
  };
  return { el, update };
};
