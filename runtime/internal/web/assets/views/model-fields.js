// The fields for a model and an effort. Listing a provider's models starts it, so that waits until a person asks.

import { call, explain } from "../api.js";
import { arrange, h, patch, redraw } from "../dom.js";
import { may } from "../holder.js";
import { has, providerOf } from "../providers.js";
import { field, verbatim } from "./parts.js";

/**
 * @import { Agent } from "../providers.js"
 * @import { Model } from "../records.js"
 * @typedef {{value: string, label: string}} Option
 */

/** @type {Map<string, Model[]>} By their route, until a reload. */
const listed = new Map();

/** @param {Agent} agent */
const routeOf = ({ provider, worker }) => `v1/providers/${encodeURIComponent(provider)}/models${worker ? `?${new URLSearchParams({ worker })}` : ""}`;

/**
 * A list that fills in a field, and follows what is typed there.
 * @param {HTMLInputElement} input
 * @param {string} label
 */
function chooser(input, label) {
  /** @type {HTMLSelectElement} */
  const el = h("select", { "aria-label": label, oninput: () => (input.value = el.value) });
  let shown = "";

  /** @param {Option[]} options */
  function show(options) {
    const typed = input.value, isOther = typed !== "" && !options.some(({ value }) => value === typed);
    const all = [{ value: "", label: "The default" }, ...options, ...(isOther ? [{ value: typed, label: typed }] : [])];
    const sign = JSON.stringify(all);
    if (sign !== shown) patch(el, all.map(option => h("option", { value: option.value }, option.label)));
    shown = sign;
    if (el.value !== typed) el.value = typed;
  }
  return { el, show };
}

/** @param {Model} model */
const optionOf = ({ id, name, description }) => ({ value: id, label: [name || id, description].filter(Boolean).join(" — ") });

export function modelFields() {
  const model = h("input", { ...verbatim, name: "model", maxlength: 200 });
  const effort = h("input", { ...verbatim, name: "effort", maxlength: 200, placeholder: "The default" });
  const models = chooser(model, "The provider’s models"), efforts = chooser(effort, "Effort");
  const ask = h("button", { type: "button", class: "quiet list-models", onclick: list }), failure = h("small", { class: "error", role: "alert" });
  const modelLabel = field("Model", model), modelField = h("div", { class: "model", oninput: draw }, modelLabel);
  const effortControl = h("div", {}, effort), effortField = field("Effort", effortControl);
  /** @type {Set<string>} The routes that are being asked. */
  const asking = new Set();
  /** @type {Agent} */
  let agent = { provider: "" };

  async function list() {
    const asked = routeOf(agent);
    if (asking.has(asked)) return;
    asking.add(asked);
    patch(failure);
    draw();
    try {
      listed.set(asked, (await call("GET", asked, undefined, { slow: true })).items);
    } catch (error) {
      if (asked === routeOf(agent)) patch(failure, explain(error));
    }
    asking.delete(asked);
    const hadFocus = document.activeElement === ask;
    draw();
    if (hadFocus) models.el.focus();
    redraw();
  }

  function draw() {
    const known = listed.get(routeOf(agent)), canList = may("admin") && has(agent, "models");
    patch(ask, asking.has(routeOf(agent)) ? `Asking ${agent.provider}…` : "List its models");
    models.show(known?.map(optionOf) ?? []);
    arrange(modelField, canList ? [modelLabel, known ? models.el : ask, failure] : [modelLabel]);

    const chosen = known?.find(one => (model.value.trim() ? one.id === model.value.trim() : one.default));
    const levels = chosen?.efforts ?? providerOf(agent)?.efforts;
    efforts.show(levels?.map(value => ({ value, label: value })) ?? []);
    arrange(effortControl, [levels && may("admin") ? efforts.el : effort]);
    effortField.hidden = !has(agent, "effort");
  }

  /** @param {Agent} chosen */
  function update(chosen) {
    if (routeOf(chosen) !== routeOf(agent)) patch(failure);
    agent = chosen;
    draw();
  }
  return { model, effort, modelField, effortField, update };
}
