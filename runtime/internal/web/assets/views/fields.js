// The form of a question or an elicitation.

import { h } from "../dom.js";
import { textField } from "./parts.js";

/**
 * @import { Question, Request, Verdict } from "../records.js"
 * @typedef {{value: unknown, label: string, description?: string}} Option
 *
 * @typedef {object} Field
 * @property {HTMLElement} el
 * @property {() => unknown} read gives undefined when it is left empty, and marks it if it is not valid
 * @property {(value: unknown) => void} write
 */

/** @type {Record<string, string>} */
const inputTypes = { email: "email", uri: "url", date: "date" };
let groups = 0;

/**
 * @param {Request} request
 * @param {() => void} submit
 */
export function fieldsOf({ kind, questions = [], schema }, submit) {
  const { properties, required } = Object(schema), member = kind === "question" ? "answers" : "content";
  /** @type {[string, Field][]} */
  const fields = kind === "question"
    ? questions.map(question => [question.id, questionField(question, submit)])
    : Object.entries(Object(properties)).map(([id, property]) => [id, propertyField(id, Object(property), list(required).includes(id), submit)]);
  const values = () => Object.fromEntries(fields.map(([id, field]) => [id, field.read()]));
  return {
    elements: fields.map(([, field]) => field.el),
    /** @returns {Partial<Verdict>} */
    read: () => (kind === "question" || kind === "elicitation" ? { [member]: values() } : {}),
    /** @param {Partial<Verdict>} verdict */
    write(verdict) {
      const given = new Map(Object.entries(verdict[member] ?? {}));
      for (const [id, field] of fields) field.write(given.get(id));
    },
  };
}

/** @type {(value: unknown) => any[]} A schema is an agent's, and may hold anything. */
const list = value => (Array.isArray(value) ? value : []);

/** @type {(value: unknown) => string} */
const text = value => (typeof value === "string" ? value : JSON.stringify(value) ?? "");

/**
 * @param {Option[]} options
 * @param {boolean} multiple
 */
function choices(options, multiple) {
  const name = `choice-${groups++}`, inputs = options.map(() => h("input", { type: multiple ? "checkbox" : "radio", name }));
  return {
    inputs,
    el: h("div", { class: "choices" }, options.map(({ label, description }, i) =>
      h("label", { class: "choice" }, inputs[i], h("span", {}, label, description && h("small", {}, description))))),
    values: () => options.filter((_, i) => inputs[i].checked).map(option => option.value),
    /** @param {unknown[]} chosen */
    choose: chosen => options.forEach(({ value }, i) => (inputs[i].checked = chosen.includes(value))),
  };
}

/**
 * Its options are suggestions: any text answers it.
 * @param {Question} question
 * @param {() => void} submit
 * @returns {Field}
 */
function questionField({ text, options = [], descriptions = [], multiple = false }, submit) {
  const offered = choices(options.map((value, i) => ({ value, label: value, description: descriptions[i] })), multiple);
  const label = options.length > 0 ? "Another answer" : "Your answer", own = textField({ "aria-label": label, placeholder: label }, submit);

  /** @param {Event} event */
  function oninput({ target }) {
    if (!multiple && target === own) offered.choose([]);
    else if (!multiple) own.value = "";
  }
  return {
    el: h("fieldset", { oninput }, h("legend", {}, text), options.length > 0 && offered.el, own),
    read() {
      const answers = [...offered.values(), ...(own.value.trim() ? [own.value.trim()] : [])];
      own.setCustomValidity(answers.length > 0 ? "" : "This question needs an answer.");
      return answers;
    },
    write(answers) {
      offered.choose(list(answers));
      own.value = list(answers).filter(answer => !options.includes(answer)).join("\n");
    },
  };
}

/** @type {(property: any) => Option[]} */
const optionsOf = property => {
  if (property.type === "boolean") return [{ value: true, label: "Yes" }, { value: false, label: "No" }];
  const titled = list(property.oneOf ?? property.anyOf).filter(option => option?.const !== undefined);
  return [
    ...list(property.enum).map((value, i) => ({ value, label: text(list(property.enumNames)[i] ?? value) })),
    ...titled.map(option => ({ value: option.const, label: text(option.title ?? option.const), description: text(option.description) })),
  ];
};

/** @type {(id: string, property: any, required: boolean, submit: () => void) => Field} */
const propertyField = (id, property, required, submit) => {
  const multiple = property.type === "array", options = optionsOf(multiple ? Object(property.items) : property);
  const label = [text(property.title ?? id), !required && h("span", { class: "muted" }, " (optional)"), h("small", {}, text(property.description))];
  const field = options.length > 0 ? choiceField(options, multiple, required) : typedField(property, required, submit);
  field.write(property.default);
  const el = options.length > 0 ? h("fieldset", {}, h("legend", {}, label), field.el) : h("label", { class: "field" }, h("span", {}, label), field.el);
  return { ...field, el };
};

/** @type {(options: Option[], multiple: boolean, required: boolean) => Field} */
const choiceField = (options, multiple, required) => {
  const { inputs, el, values, choose } = choices(options, multiple);
  inputs[0].required = required && !multiple;
  return {
    el,
    read: () => (!multiple ? values()[0] : required || values().length > 0 ? values() : undefined),
    write: value => choose(multiple ? list(value) : [value]),
  };
};

/** @type {(property: any, required: boolean, submit: () => void) => Field} */
const typedField = ({ type, format, minimum, maximum, minLength, maxLength }, required, submit) => {
  const isNumber = type === "number" || type === "integer", isJSON = type === "object" || type === "array";
  const bound = (/** @type {unknown} */ value) => typeof value === "number" && value;
  const inputType = isNumber ? "number" : Object.hasOwn(inputTypes, text(format)) && inputTypes[format];
  const shared = { required, minlength: bound(minLength), maxlength: bound(maxLength) };
  const el = inputType
    ? h("input", { ...shared, type: inputType, step: type === "number" && "any", min: bound(minimum), max: bound(maximum) })
    : textField({ ...shared, placeholder: isJSON ? `A JSON ${type}` : format === "date-time" && "Such as 2030-01-31T09:00:00Z" }, submit);

  function read() {
    el.setCustomValidity("");
    if (el.value === "") return undefined;
    try {
      return isJSON ? JSON.parse(el.value) : isNumber ? Number(el.value) : el.value;
    } catch {
      return el.setCustomValidity("This is not JSON.");
    }
  }
  return { el, read, write: value => (el.value = text(value)) };
};
