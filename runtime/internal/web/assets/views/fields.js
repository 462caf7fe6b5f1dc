// The form of a question or an elicitation.

import { h } from "../dom.js";

/**
 * @import { Question, Request, Verdict } from "../records.js"
 * @typedef {{el: HTMLElement, read: () => unknown}} Field  It reads undefined when left empty.
 * @typedef {{value: unknown, label: string}} Option
 */

/** @type {Record<string, string>} */
const inputTypes = { email: "email", uri: "url", date: "date" };
let groups = 0;

/**
 * @param {Request} request
 * @returns {{elements: HTMLElement[], read: () => Partial<Verdict>}}
 */
export function fieldsOf({ kind, questions = [], schema }) {
  const { properties, required } = Object(schema);
  /** @type {[string, Field][]} */
  const fields = kind === "question"
    ? questions.map(question => [question.id, questionField(question)])
    : Object.entries(Object(properties)).map(([id, property]) => [id, propertyField(id, Object(property), list(required).includes(id))]);
  const values = () => Object.fromEntries(fields.map(([id, field]) => [id, field.read()]));
  return {
    elements: fields.map(([, field]) => field.el),
    read: () => (kind === "question" || kind === "elicitation" ? { [kind === "question" ? "answers" : "content"]: values() } : {}),
  };
}

/** @type {(value: unknown) => any[]} A schema is an agent's, and may hold anything. */
const list = value => (Array.isArray(value) ? value : []);

/** @type {(value: unknown) => string} */
const text = value => (typeof value === "string" ? value : JSON.stringify(value) ?? "");

/** @type {(options: Option[], multiple: boolean, chosen: unknown[]) => {inputs: HTMLInputElement[], el: HTMLElement, values: () => unknown[]}} */
const choices = (options, multiple, chosen) => {
  const name = `choice-${groups++}`;
  const inputs = options.map(({ value }) => h("input", { type: multiple ? "checkbox" : "radio", name, checked: chosen.includes(value) }));
  const el = h("div", { class: "choices" }, options.map(({ label }, i) => h("label", { class: "choice" }, inputs[i], h("span", {}, label))));
  return { inputs, el, values: () => options.filter((_, i) => inputs[i].checked).map(option => option.value) };
};

/**
 * Its options are suggestions: any text answers it.
 * @param {Question} question
 * @returns {Field}
 */
function questionField({ text, options = [], multiple = false }) {
  const offered = choices(options.map(value => ({ value, label: value })), multiple, []);
  const label = options.length > 0 ? "Another answer" : "Your answer", own = h("input", { "aria-label": label, placeholder: label });
  const read = () => [...offered.values(), ...(own.value.trim() ? [own.value.trim()] : [])];
  const check = () => own.setCustomValidity(read().length > 0 ? "" : "This question needs an answer.");

  /** @param {Event} event */
  function oninput({ target }) {
    if (!multiple && target === own) offered.inputs.forEach(input => (input.checked = false));
    else if (!multiple) own.value = "";
    check();
  }
  check();
  return { el: h("fieldset", { oninput }, h("legend", {}, text), options.length > 0 && offered.el, own), read };
}

/** @type {(property: any) => Option[]} */
const optionsOf = property => {
  if (property.type === "boolean") return [{ value: true, label: "Yes" }, { value: false, label: "No" }];
  const titled = list(property.oneOf ?? property.anyOf).filter(option => option?.const !== undefined);
  return [
    ...list(property.enum).map((value, i) => ({ value, label: text(list(property.enumNames)[i] ?? value) })),
    ...titled.map(option => ({ value: option.const, label: text(option.title ?? option.const) })),
  ];
};

/** @type {(id: string, property: any, required: boolean) => Field} */
const propertyField = (id, property, required) => {
  const multiple = property.type === "array", options = optionsOf(multiple ? Object(property.items) : property);
  const label = [text(property.title ?? id), !required && h("span", { class: "muted" }, " (optional)"), h("small", {}, text(property.description))];
  if (options.length === 0) {
    const { el, read } = typedField(property, required);
    return { el: h("label", { class: "field" }, h("span", {}, label), el), read };
  }
  const { inputs, el, values } = choices(options, multiple, multiple ? list(property.default) : [property.default]);
  inputs[0].required = required && !multiple;
  const read = () => (!multiple ? values()[0] : required || values().length > 0 ? values() : undefined);
  return { el: h("fieldset", {}, h("legend", {}, label), el), read };
};

/** @type {(property: any, required: boolean) => Field} */
const typedField = ({ type, format, minimum, maximum, minLength, maxLength, default: preset }, required) => {
  const isNumber = type === "number" || type === "integer", isJSON = type === "object" || type === "array";
  const bound = (/** @type {unknown} */ value) => typeof value === "number" && value;
  const el = h("input", {
    type: isNumber ? "number" : Object.hasOwn(inputTypes, text(format)) ? inputTypes[format] : "text", required, value: text(preset),
    step: type === "number" && "any", min: bound(minimum), max: bound(maximum), minlength: bound(minLength), maxlength: bound(maxLength),
    placeholder: isJSON && `A JSON ${type}`,
  });

  function read() {
    el.setCustomValidity("");
    if (el.value === "") return undefined;
    try {
      return isJSON ? JSON.parse(el.value) : isNumber ? el.valueAsNumber : el.value;
    } catch {
      return el.setCustomValidity("This is not JSON.");
    }
  }
  el.oninput = read;
  read();
  return { el, read };
};
