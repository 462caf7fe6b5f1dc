// A family's budget, and whether it resumes after a rate limit: the fields, and the dialog that changes them.

import { call } from "../api.js";
import { h } from "../dom.js";
import { has } from "../providers.js";
import { pathOf } from "../records.js";
import { dollars, spentBy } from "../spending.js";
import { count, threadName } from "../words.js";
import { actionDialog } from "./action-dialog.js";
import { choice, field } from "./parts.js";

/** @import { Thread } from "../records.js" */

/** @param {{max_tokens?: number, max_cost?: number, auto_resume?: boolean}} first */
export function budgetFields(first) {
  const limit = { type: "number", min: 0, max: Number.MAX_SAFE_INTEGER, placeholder: "No limit" };
  const tokens = h("input", { ...limit, name: "max_tokens", value: first.max_tokens || undefined });
  const cost = h("input", { ...limit, name: "max_cost", step: "any", value: first.max_cost || undefined });
  const autoResume = h("input", { type: "checkbox", name: "auto_resume", checked: first.auto_resume });
  const costField = field("Cost limit, in US dollars", cost, h("small", {}, "Only what providers report counts."));
  return {
    elements: [
      h("div", { class: "pair" }, field("Token limit", tokens, h("small", {}, "Input and output, cached or not.")), costField),
      choice(autoResume, "Resume after a rate limit", "Work that one cuts short goes on when it resets"),
    ],
    read: () => ({ max_tokens: Number(tokens.value), max_cost: Number(cost.value), auto_resume: autoResume.checked }),
    /** @param {import("../providers.js").Agent} agent */
    update(agent) {
      // A limit that is filled in still applies, and so stays in sight.
      costField.hidden = !has(agent, "cost") && cost.value === "" && cost !== document.activeElement;
    },
  };
}

/**
 * @param {import("../link.js").Link} link
 * @param {Thread} top the family's top-level thread
 */
export function askForBudget(link, top) {
  const fields = budgetFields(top), { tokens, cost } = spentBy(top);
  const before = new Map(Object.entries(fields.read()));
  const whose = top.id === link.thread ? "this thread" : `“${threadName(top)}”`;
  actionDialog(link, {
    title: "Budget",
    label: "Save",
    content: [
      h("p", { class: "muted" }, `On reaching either limit, ${whose} and all beneath it stop. `,
        `They have used ${count(tokens, "token")}${cost > 0 ? ` and ${dollars(cost)}` : ""}.`),
      ...fields.elements,
    ],
    update: () => fields.update(top),
    async act() {
      // The rest may have been changed elsewhere since the dialog opened.
      const edited = Object.entries(fields.read()).filter(([setting, value]) => value !== before.get(setting));
      await call("PATCH", `v1/${pathOf(top.id)}`, Object.fromEntries(edited));
    },
  });
}
