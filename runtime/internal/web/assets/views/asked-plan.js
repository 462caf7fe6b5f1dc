// The plan that a request asks to carry out. Markdown leaves some text out, such as a link's title or a table's
// spare cells, and the agent would act on that too. So each line that has any is also shown as it was written.

import { h, patch } from "../dom.js";
import { Markdown } from "../markdown.js";
import { exact, spelled } from "../text.js";

/** What begins a line and is drawn, not written: a list's number, a checkbox, or a fence with the name of a language. */
const drawnStart = /^[\s>*+-]*(?:\d{1,9}[.)]\s+)?(?:\[x\]\s|(?:`{3,}|~{3,})\w{0,12}\s*$)?/i;
const marks = /[ \t\r\n*_`~#>|[\]()<!:=+\\-]/g;

/** @type {(written: string, shown: string) => string[]} */
const linesLeftOut = (written, shown) => {
  const rest = shown.replace(marks, "");
  let position = 0;
  return written.split(/\r?\n/).filter(line => {
    const words = spelled(line.replace(drawnStart, "")).replace(marks, ""), found = rest.indexOf(words, position);
    if (found >= 0) position = found + words.length;
    return found < 0;
  });
};

/** @param {string} plan */
export function askedPlan(plan) {
  const leftOut = h("div", { class: "left-out" });
  const markdown = new Markdown({ isExact: true, onParsed });

  function onParsed() {
    const lines = linesLeftOut(plan, markdown.el.textContent);
    patch(leftOut, lines.length > 0 && [
      h("p", { class: "caution" }, "These lines have more than shows above:"), h("pre", { class: "exact" }, exact(lines.join("\n"))),
    ]);
  }
  markdown.show(plan, false);
  return h("div", { class: "plan" }, markdown.el, leftOut);
}
