// The field for a directory, which suggests those of recent threads.

import { h, patch } from "../dom.js";
import { field } from "./parts.js";

const maxSuggestions = 20;

/** @param {string} typed */
export function directoryField(typed) {
  const input = h("input", { name: "cwd", class: "mono", required: true, list: "directories", autocapitalize: "off", spellcheck: "false", placeholder: "~/project" });
  const suggestions = h("datalist", { id: "directories" });
  input.value = typed;

  /** @param {import("../link.js").Link} link */
  function suggest(link) {
    const used = [...link.records.threads.values()].reverse().flatMap(thread => (thread.worktree ? thread.worktree.repository ?? [] : thread.cwd));
    patch(suggestions, [...new Set(used)].slice(0, maxSuggestions).map(value => h("option", { value })));
    input.value ||= used[0] ?? "";
  }
  return { el: field("Directory", input, suggestions), input, suggest };
}
