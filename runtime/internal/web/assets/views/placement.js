// The fields that say which machine a new thread runs on, and with which of its providers.

import { h, patch, redraw } from "../dom.js";
import { providersOn } from "../providers.js";
import { autoWorker, hasWorkers, localWorker, workerNamed, workers } from "../workers.js";
import { field, verbatim } from "./parts.js";

/**
 * @import { Agent } from "../providers.js"
 * @import { Provider } from "../records.js"
 * @typedef {{value: string, label: string, disabled?: boolean}} Option
 */

/** @type {(select: HTMLSelectElement, options: Option[], value: string) => void} */
export const showOptions = (select, options, value) => {
  patch(select, options.map(({ value, label, disabled }) => h("option", { value, disabled, "data-key": value }, label)));
  if (select.value !== value) select.value = value;
};

/**
 * They are hidden while there is no worker.
 * @param {{worker?: string, labels?: string}} first
 * @param {{byName?: boolean}} [options] byName leaves auto out
 */
export function workerFields(first, { byName } = {}) {
  let chosen = first.worker || localWorker;
  const worker = h("select", { name: "worker", oninput: choose }), help = h("small");
  const labels = h("input", { ...verbatim, name: "labels", placeholder: "Any", value: first.labels, oninput: redraw });
  const labelsField = field("Labels", labels, h("small", {}, "It must have them all, as in: linux gpu"));
  const el = h("div", { class: "pair placement", hidden: true }, field("Runs on", worker, help), labelsField);

  function choose() {
    chosen = worker.value;
    redraw();
  }

  const wantedLabels = () => labels.value.split(/[\s,]+/).filter(Boolean);

  /** The workers that auto may pick. */
  const candidates = () => (workers.items ?? []).filter(one => one.status === "ready" && wantedLabels().every(label => one.labels.includes(label)));

  /** A worker that is gone stays chosen, so that nothing meant for it runs elsewhere. */
  function options() {
    /** @type {Option[]} */
    const named = (workers.items ?? []).map(({ name, status }) =>
      ({ value: name, label: status === "ready" ? name : `${name} (${status})`, disabled: status !== "ready" && name !== chosen }));
    const isUnlisted = chosen !== localWorker && chosen !== autoWorker && !workerNamed(chosen);
    return [
      { value: localWorker, label: "The daemon’s machine" },
      ...(byName ? [] : [{ value: autoWorker, label: "The least loaded worker" }]),
      ...named,
      ...(isUnlisted ? [{ value: chosen, label: workers.items ? `${chosen} (removed)` : chosen }] : []),
    ];
  }

  function advice() {
    const one = workerNamed(chosen), names = candidates().map(({ name }) => name);
    if (chosen === autoWorker) return names.length > 0 ? `Among ${names.join(", ")}.` : `No worker is ready${wantedLabels().length > 0 ? " that has these labels" : ""}.`;
    return one && `${one.sessions} of ${one.slots} sessions in use.${one.max_mode ? ` It accepts no mode wider than ${one.max_mode}.` : ""}`;
  }

  /** @param {import("../link.js").Link} link */
  function update(link) {
    el.hidden = !hasWorkers() && chosen === localWorker;
    if (!el.hidden) workers.poll(link);
    showOptions(worker, options(), chosen);
    labelsField.hidden = chosen !== autoWorker;
    patch(help, advice());
  }

  return {
    el,
    update,
    candidates,
    /** A worker's name, auto, or "" for the daemon's machine. */
    machine: () => (chosen === localWorker ? "" : chosen),
    /** As a draft keeps them. */
    typed: () => ({ worker: chosen, labels: labels.value }),
    /** As the API takes them. */
    read: () => ({ worker: chosen, ...(chosen === autoWorker && { labels: wantedLabels() }) }),
  };
}

/**
 * The providers of the machine that is chosen. One that it lacks gives way to its default.
 * @param {ReturnType<typeof workerFields>} place
 * @param {string | undefined} first
 */
export function providerField(place, first) {
  let wanted = first;
  const select = h("select", { name: "provider", required: true, oninput: choose }), help = h("small");
  const isAuto = () => place.machine() === autoWorker;

  function choose() {
    wanted = select.value;
    redraw();
  }

  /** @returns {Provider[]} */
  function offered() {
    if (!isAuto()) return providersOn(place.machine()).items ?? [];
    const candidates = place.candidates(), usual = candidates.length > 0 && providersOn(candidates[0].name).items?.find(one => one.default)?.name;
    if (usual === undefined) return []; // or the choice would change when that list came
    return [...new Set(candidates.flatMap(one => one.providers))].map(name => ({ name, available: true, default: name === usual }));
  }

  function chosen() {
    const all = offered(), likely = [all.find(({ name }) => name === wanted), all.find(one => one.default)];
    return (likely.find(one => one?.available) ?? likely.find(Boolean) ?? all[0])?.name ?? "";
  }

  /** @returns {Agent} Under auto, the first worker that has the provider stands for them all. */
  function agent() {
    const provider = chosen();
    return { provider, worker: isAuto() ? place.candidates().find(one => one.providers.includes(provider))?.name : place.machine() };
  }

  /** @param {string | false} [remark] */
  function update(remark) {
    const options = offered().map(({ name, available }) => ({ value: name, label: available ? name : `${name} (not installed)`, disabled: !available }));
    const failure = options.length === 0 && providersOn(isAuto() ? place.candidates()[0]?.name : place.machine()).failure;
    showOptions(select, options, chosen());
    patch(help, failure ? h("span", { class: "error" }, failure) : remark);
  }
  return { el: field("Provider", select, help), agent, update, wanted: () => wanted };
}
