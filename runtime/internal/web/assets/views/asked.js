// All that a request asks, exactly. It wraps and never scrolls, so that no part of it is out of sight.

import { h } from "../dom.js";
import { outsideLink } from "../markdown.js";
import { bytesIn } from "../records.js";
import { exact } from "../text.js";
import { count, sentBy, size } from "../words.js";
import { askedPlan } from "./asked-plan.js";

/** @import { Request } from "../records.js" */

/** A request that is longer than this may not fit on the screen, so its size is given above the buttons. */
const tallLines = 24, longBytes = 2000;
/** With more arrays and objects than this, a tool's input may be nested so deeply that indentation would dwarf it. */
const maxIndented = 50;
/** A diff with more stretches than this is not coloured. */
const maxStretches = 5000;

/** @param {Request} request */
export function asked({ kind, title, command, cwd, diff, plan, tool, host, input, questions, schema, programs = [], locations = [], options = [] }) {
  const json = input === undefined ? "" : laidOut(input);
  const places = locations.filter(path => !diff?.includes(`+++ ${path}\n`));
  const all = [command, plan, diff, json, ...programs.map(program => program.text), ...places].filter(Boolean).join("\n");
  const lines = all.trimEnd().split("\n").length, bytes = bytesIn(all);
  // The title of a question is the start of its text. An elicitation with no form may end in an address to visit.
  const isRepeated = programs.length > 0 || kind === "network" || title === command || title === tool || questions?.[0]?.text.startsWith(title?.replace(/…$/, "") ?? "");
  const [, words = title, address] = kind === "elicitation" && !schema && /^(.*\s)(https?:\/\/\S+)$/s.exec(title ?? "") || [];
  return [
    words && !isRepeated && h("p", { class: "title" }, exact(words), address && outsideLink(address, exact(address))),
    command && h("pre", { class: "exact command" }, exact(command)),
    tool && h("p", { class: "tool" }, h("code", { class: "exact" }, exact(tool))),
    host && h("pre", { class: "exact" }, exact(host)),
    kind === "network" && h("p", { class: "where" }, "Allowing or denying it stands for this host until the turn ends."),
    plan && askedPlan(plan),
    json && h("pre", { class: "exact" }, exact(json)),
    diff && coloured(diff),
    ...programs.flatMap(({ file, text }) => [h("p", { class: "tool" }, h("code", { class: "exact" }, exact(file))), h("pre", { class: "exact" }, exact(text))]),
    ...places.map(path => detail("Concerns ", path)),
    options.length > 0 && h("p", { class: "where" }, options.toSorted((a, b) => Number(!a.decision) - Number(!b.decision)).flatMap(({ name, decision = "" }) =>
      [`${sentBy[decision]} “`, h("span", { class: "exact" }, exact(name)), "”. "])),
    cwd && detail("in ", cwd),
    (lines > tallLines || bytes > longBytes) && h("p", { class: "caution" }, `That is ${count(lines, "line")}, ${size(bytes)}: see that you have read it from the top.`),
  ].filter(element => element instanceof HTMLElement);
}

/** @type {(label: string, text: string) => HTMLElement} */
const detail = (label, text) => h("p", { class: "where" }, label, h("span", { class: "exact" }, exact(text)));

/** @param {unknown} value */
function laidOut(value) {
  const compact = JSON.stringify(value);
  return compact.split(/[[{]/, maxIndented + 2).length > maxIndented ? compact : JSON.stringify(value, null, 2);
}

/** @param {string} diff */
function coloured(diff) {
  /** @type {{kind: string, lines: string[]}[]} */
  const stretches = [];
  // Within a hunk, a removed "-- a" and an added "++ b" would pass for the names of a file.
  let before = 0, after = 0;
  for (const line of diff.replace(/\n$/, "").split("\n")) {
    const hunk = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    let kind = { "+": "added", "-": "removed", "@": "hunk" }[line[0]] ?? "same";
    if (hunk) {
      before = Number(hunk[1] ?? 1);
      after = Number(hunk[2] ?? 1);
    } else if (before <= 0 && after <= 0 && /^(--- |\+\+\+ |diff |index )/.test(line)) {
      kind = "file";
    } else if (line[0] !== "\\") {
      if (kind !== "added") before--;
      if (kind !== "removed") after--;
    }
    if (stretches.at(-1)?.kind !== kind) stretches.push({ kind, lines: [] });
    stretches.at(-1)?.lines.push(line);
  }
  if (stretches.length > maxStretches) return h("pre", { class: "exact" }, exact(diff));
  return h("pre", { class: "exact diff" }, stretches.map(({ kind, lines }) => h("span", { class: kind }, exact(lines.join("\n") + "\n"))));
}
