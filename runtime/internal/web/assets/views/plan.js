// A plan's checklist, apart from its prose.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { dot, unseen } from "./parts.js";

/** @import { Item, Step } from "../records.js" */

/** @type {Record<string, string>} */
const boxes = { " ": "pending", ">": "running", x: "completed" };
/** @type {Record<string, string>} */
const statuses = { pending: "To do", running: "Under way", completed: "Done" };

/**
 * The whole text ends with a line for each step, and has those that the record's list is too short for.
 * @param {Item} item
 * @param {string} text
 * @param {boolean} isWhole
 * @returns {{prose: string, steps: Step[]}}
 */
export function splitPlan({ steps = [] }, text, isWhole) {
  if (!isWhole || steps.length === 0) return { prose: text, steps };
  const lines = text.split("\n"), first = lines.lastIndexOf("") + 1;
  return {
    prose: lines.slice(0, first).join("\n").trim(),
    steps: lines.slice(first).map(line => ({ status: boxes[line["- [".length]], text: line.slice("- [ ] ".length) })),
  };
}

/** @param {Item} item */
export const planTitle = ({ steps = [] }) =>
  (steps.length > 0 ? `Plan: ${steps.filter(step => step.status === "completed").length} of ${steps.length} done` : "Plan");

/** @param {Step[]} steps */
export const checklist = steps => steps.map(({ status, text }) =>
  h("li", { "data-status": status }, h("span", { class: "box" }, status === "completed" ? icon("check") : dot(status === "running" ? status : "idle")),
    unseen(`${statuses[status]}: `), h("span", {}, text)));
