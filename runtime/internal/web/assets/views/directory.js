// The field for a directory, which says what machine that is on, and suggests those of recent threads there.

import { h, patch } from "../dom.js";
import { homeOf } from "../records.js";
import { machineName } from "../words.js";
import { autoWorker, hasWorkers } from "../workers.js";

const maxSuggestions = 20;

/** @param {string} typed */
export function directoryField(typed) {
  const input = h("input", { name: "cwd", class: "mono", required: true, list: "directories", autocapitalize: "off", spellcheck: "false", placeholder: "~/project" });
  const label = h("span", {}, "Directory"), suggestions = h("datalist", { id: "directories" });
  /** @type {string | undefined} The machine that the suggestions are for. */
  let suggestedOn;
  input.value = typed;

  /** @type {(link: import("../link.js").Link, machine: string) => void} machine is a worker's name, auto, or "" for the daemon's. */
  const update = (link, machine) => {
    const where = machine === autoWorker ? "the worker" : machineName(machine);
    patch(label, machine || hasWorkers() ? `Directory on ${where}` : "Directory");
    if (!link.live || machine === suggestedOn) return;
    const used = [...link.records.threads.values()].reverse().map(homeOf).flatMap(({ worker = "", path }) => (worker === machine && path ? path : []));
    patch(suggestions, [...new Set(used)].slice(0, maxSuggestions).map(value => h("option", { value })));
    input.value ||= used[0] ?? "";
    suggestedOn = machine;
  };
  return { el: h("label", { class: "field" }, label, input, suggestions), input, update };
}
