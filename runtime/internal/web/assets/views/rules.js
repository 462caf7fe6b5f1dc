// The rules that are for all threads.

import { h, patch } from "../dom.js";
import { Listing } from "../listing.js";
import { subjectOf } from "../records.js";
import { capital } from "../words.js";
import { addingForm, listedRows, removeButton } from "./listed.js";
import { age, field, page, verbatim } from "./parts.js";
import { ruleLine } from "./rule-lines.js";

/**
 * @import { Link } from "../link.js"
 * @import { Rule } from "../records.js"
 */

/** @type {Record<string, {example: string, help: string}>} */
const subjects = {
  command: { example: "go test *", help: "A command’s words. A last * stands for any further arguments." },
  tool: { example: "mcp__notes__*", help: "A tool’s name, as a request shows it. A last * stands for any ending." },
  path: { example: "*.md", help: "A file or a folder. One that is not absolute matches at any depth." },
  host: { example: "*.example.com", help: "A name or an address, with a port or for any. A first *. stands for any name beneath." },
};

/** @param {Rule} rule */
const inWords = rule => [rule.effect, ...subjectOf(rule), ...(rule.cwd ? ["in", rule.cwd] : [])].join(" ");

/** @type {(name: string, values: string[]) => HTMLSelectElement} */
const select = (name, values) => h("select", { name }, values.map(value => h("option", { value }, capital(value))));

/** @param {Link} link */
export function rulesView(link) {
  /** @type {Listing<Rule>} */
  const rules = new Listing("v1/rules");
  const effect = select("effect", ["allow", "deny"]), about = select("about", Object.keys(subjects));
  const pattern = h("input", { ...verbatim, name: "pattern", required: true });
  const cwd = h("input", { ...verbatim, name: "cwd", placeholder: "Any" });
  const help = h("small");

  const form = addingForm(link, {
    noun: "rule",
    main: pattern,
    content: [
      h("div", { class: "pair short" }, field("Effect", effect), field("About", about)),
      h("div", { class: "pair" }, field("Pattern", pattern, help), field("Directory", cwd, h("small", {}, "Optional. It covers the repository’s worktrees too."))),
    ],
    add: () => rules.add({ effect: effect.value, [about.value]: pattern.value, cwd: cwd.value.trim() }),
  });
  const list = listedRows(rules, {
    noun: "rule",
    text: inWords,
    draw: rule => h("li", { "data-key": rule.id }, ruleLine(rule), rule.created_at && age(rule.created_at),
      removeButton(link, "Remove", inWords(rule), () => rules.remove(rule.id ?? ""))),
  });

  function update() {
    const answeredAlways = [...link.records.requests.values()].filter(request => request.always);
    rules.follow(link, answeredAlways.map(request => request.id).join());
    pattern.placeholder = subjects[about.value].example;
    patch(help, subjects[about.value].help);
    form.update();
    list.update();
  }

  const lead = h("p", { class: "muted" }, "A rule answers requests for you, in every thread. Deny beats allow and every mode, and no rule widens read-only.");
  return { el: page([h("h1", {}, "Rules")], h("div", { class: "stack" }, lead, form.el, list.el)), update };
}
