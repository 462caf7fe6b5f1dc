// One file of a diff. Its lines are fetched only once it is unfolded, and drawn a part at a time.

import { explain } from "../api.js";
import { keyOf, placeOf } from "../comments.js";
import { fetchLines } from "../diff.js";
import { arrange, h, patch, redraw } from "../dom.js";
import { may } from "../holder.js";
import { icon } from "../icons.js";
import { exact } from "../text.js";
import { count } from "../words.js";
import { isTouch, unseen } from "./parts.js";
import { lineCounts } from "./tally.js";

/**
 * @import { Line } from "../diff.js"
 * @import { FileChange } from "../records.js"
 */

const stepLines = 500, maxLineLength = 2000;

/** @type {Record<string, string>} */
const statuses = { added: "New", deleted: "Deleted", renamed: "Renamed" };
/** @type {Record<string, string>} */
const fileModes = { 100644: "plain file", 100755: "executable", 120000: "symbolic link", 160000: "submodule" };
const plainMode = "100644";

/** For each patch of work that is under way, the daemon looks at the whole checkout. So they are fetched in turn. */
let queue = Promise.resolve();

/** @param {string} path */
const name = path => h("span", { class: "exact" }, exact(path).flatMap(part => (typeof part === "string" ? part.replace(/\n/g, "\\n").replace(/\t/g, "\\t") : part)));

/** @param {FileChange} file */
function factsOf({ status, binary, old_mode, new_mode }) {
  const modes = [...new Set([old_mode, new_mode])].filter(mode => mode !== undefined);
  const isUsual = modes.every(mode => mode === plainMode);
  return [statuses[status], binary && "binary", !isUsual && modes.map(mode => fileModes[mode] ?? mode).join(" → ")].filter(Boolean).join(" · ");
}

/**
 * Why a file has no lines to fetch, or "".
 * @param {FileChange} file
 */
function whyNoLines({ path, old_path = "", binary, added, removed, status }) {
  if (binary) return "A binary file is not shown.";
  if (added + removed === 0) return status === "added" || status === "deleted" ? "The file is empty." : "Its text has not changed.";
  return (path + old_path).includes("\ufffd") ? "Its name is not UTF-8, so only reeve diff shows its lines." : "";
}

/**
 * The arrows move among the lines, which are together one stop for Tab. An Enter that is still held from leaving a comment does not open it again.
 * @param {KeyboardEvent & {currentTarget: HTMLElement}} event
 */
function onLineKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key], { target } = event;
  if (event.key === "Enter" && target instanceof HTMLButtonElement) {
    event.preventDefault();
    if (!event.repeat) target.click();
  }
  if (!step || !(target instanceof HTMLElement) || target instanceof HTMLTextAreaElement) return;
  event.preventDefault();
  const numbers = [...event.currentTarget.querySelectorAll("button.number")];
  const from = target.closest(".comment")?.previousElementSibling?.querySelector("button") ?? target;
  /** @type {HTMLElement | undefined} */ (numbers[numbers.indexOf(from) + step])?.focus();
}

/**
 * @param {string} source a thread or a run
 * @param {import("./comment-fields.js").CommentFields} comments
 * @param {boolean} open
 */
export function fileDiff(source, comments, open) {
  const summary = h("summary"), body = h("div", { class: "lines", onkeydown: onLineKey }), foot = h("footer");
  const el = h("details", { class: "file", open, ontoggle: redraw }, summary, body, foot);
  /** @type {FileChange | undefined} Each fetch of the list gives a new one, which is the sign to fetch the lines again. */
  let fetchedFor;
  /** @type {{lines: Line[], isCut: boolean} | undefined} */
  let fetched;
  /** @type {Map<string, HTMLElement>} By the key of their place. A line that stays keeps its element, and so its focus. */
  let rows = new Map();
  let isFetching = false, failure = "", limit = stepLines;

  /** @type {(path: string, line: Line) => HTMLElement} */
  const rowOf = (path, line) => {
    const { kind, text, number } = line, rest = text.length - maxLineLength;
    const code = h("code", { class: "exact" }, exact(text.slice(0, maxLineLength)), rest > 0 && h("i", { class: "caution" }, ` … and ${count(rest, "more character")}`));
    if (number === undefined) return h("div", { class: kind }, code);
    if (!may("admin")) return h("div", { class: kind }, h("span", { class: "number" }, kind !== "same" && unseen(kind), String(number)), code);
    const begin = () => comments.begin(placeOf(source, path, line));
    // A finger has the whole line to aim at. A mouse selects text there.
    code.onclick = () => isTouch() && getSelection()?.isCollapsed && begin();
    const label = `Comment on ${kind === "same" ? "" : `${kind} `}line ${number}`;
    return h("div", { class: kind }, h("button", { class: "number", tabindex: -1, "aria-label": label, onclick: begin }, String(number)), code);
  };

  /** @param {string} path */
  function makeRows(path) {
    rows = new Map(fetched?.lines.slice(0, limit).map((line, i) => {
      const key = line.number === undefined ? String(i) : keyOf(placeOf(source, path, line)), fresh = rowOf(path, line), known = rows.get(key);
      return [key, known?.className === fresh.className && known.textContent === fresh.textContent ? known : fresh];
    }));
    const numbers = [...rows.values()].flatMap(row => row.querySelector("button") ?? []);
    numbers.forEach((number, i) => (number.tabIndex = i === 0 ? 0 : -1));
    redraw();
  }

  /** @param {FileChange} file */
  async function load(file) {
    try {
      if (el.isConnected) fetched = await fetchLines(source, file);
      failure = "";
    } catch (error) {
      failure = explain(error);
    }
    isFetching = false;
    makeRows(file.path);
  }

  /** @param {FileChange} file */
  function enqueue(file) {
    fetchedFor = file;
    isFetching = true;
    queue = queue.then(() => load(file));
  }

  /** @param {FileChange} file */
  function footOf(file) {
    if (failure) return [h("p", { class: "error" }, failure), h("button", { disabled: isFetching, onclick: () => enqueue(file) }, "Try again")];
    if (!fetched) return ["Loading…"];
    const rest = fetched.lines.length - limit;
    if (rest <= 0) return [fetched.isCut && "The rest is too long for this page. In a terminal, reeve diff has it all."];
    function showMore() {
      limit += stepLines;
      makeRows(file.path);
    }
    return [h("button", { onclick: showMore }, `Show ${count(Math.min(rest, stepLines), "more line")}`)];
  }

  /** @param {FileChange} file */
  function update(file) {
    const why = whyNoLines(file), isShown = el.open && !why;
    if (isShown && file !== fetchedFor && !isFetching) enqueue(file);
    patch(summary, icon("next"),
      h("div", {}, h("b", { class: "mono" }, file.old_path ? [name(file.old_path), " → "] : [], name(file.path)), h("small", {}, factsOf(file))),
      lineCounts(file));
    arrange(body, isShown ? [...rows].flatMap(([key, row]) => [row, comments.take(key) ?? []].flat()) : []);
    patch(foot, el.open && (why || footOf(file)));
  }
  return { el, update, isFetching: () => isFetching };
}
