// Has a thread's provider replace its conversation with a summary.

import { h } from "../dom.js";
import { postOnce } from "../once.js";
import { pathOf } from "../records.js";
import { keepDraft } from "../storage.js";
import { actionDialog } from "./action-dialog.js";
import { field } from "./parts.js";

/**
 * @param {import("../link.js").Link} link
 * @param {import("../records.js").Thread} thread
 */
export function askToCompact(link, thread) {
  const name = `compact-${thread.id}`, instructions = h("textarea", { name: "instructions", rows: 3 });
  actionDialog(link, {
    name,
    title: "Compact the conversation",
    label: "Compact",
    content: [
      h("p", { class: "muted" }, `${thread.provider} replaces what it remembers with a summary, which frees context. The timeline keeps it all.`),
      field("What the summary is to keep", instructions, h("small", {}, "Optional. Not every provider takes this.")),
    ],
    async act() {
      await postOnce(`${pathOf(thread.id)}/compact`, { instructions: instructions.value.trim() });
      keepDraft(name, undefined);
    },
  });
}
