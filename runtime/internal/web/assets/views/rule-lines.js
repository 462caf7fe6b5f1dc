// Rules, exactly as the daemon holds them.

import { h } from "../dom.js";
import { subjectOf } from "../records.js";
import { exact } from "../text.js";
import { capital } from "../words.js";

/** @import { Rule } from "../records.js" */

/** @param {string} text */
const code = text => h("code", { class: "exact" }, exact(text));

/** @param {Rule} rule */
export function ruleLine(rule) {
  const [about, pattern] = subjectOf(rule);
  return h("p", { class: "rule" }, h("b", { "data-effect": rule.effect }, capital(rule.effect)), ` ${about} `, code(pattern), rule.cwd ? [" in ", code(rule.cwd)] : []);
}

/** @type {(heading: string, rules?: Rule[]) => HTMLElement | false} */
export const ruleLines = (heading, rules = []) => rules.length > 0 && h("div", { class: "rules" }, heading && h("p", {}, heading), rules.map(ruleLine));

/** @param {Rule[]} [rules] */
export const theseRules = rules => (rules?.length === 1 ? "this rule" : "these rules");
