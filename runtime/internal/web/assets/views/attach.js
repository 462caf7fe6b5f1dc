// Takes files for a prompt, by paste, drop or the browser's picker, and shows them until they are sent.

import { contentOf, isLost } from "../attachments.js";
import { arrange, h, patch, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { has, providerOf } from "../providers.js";
import { size } from "../words.js";
import { isImage, picture, thumbnailPixels } from "./picture.js";

/**
 * @import { Attachments, Pending } from "../attachments.js"
 * @import { Agent } from "../providers.js"
 */

/** @param {DragEvent} event */
const hasFiles = event => event.dataTransfer?.types.includes("Files");

/** A browser opens a file that is dropped where nothing takes it, in place of the page. */
export function refuseStrayDrops() {
  addEventListener("dragover", event => {
    if (event.defaultPrevented || !event.dataTransfer || !hasFiles(event)) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = "none";
  });
  addEventListener("drop", event => hasFiles(event) && event.preventDefault());
}

/**
 * This goes by a file's name and the daemon by its content, so it only warns.
 * @type {(file: Pending, agent: Agent) => string}
 */
const warningOf = (file, agent) => {
  if (isLost(file)) return "Attach it again";
  if (!providerOf(agent)) return "";
  if (isImage(file.type) && !has(agent, "images")) return `${agent.provider} takes no images`;
  return file.type === "application/pdf" && !has(agent, "pdfs") ? `${agent.provider} takes no PDFs` : "";
};

/**
 * @param {Pending} file
 * @param {() => void} remove
 */
function chip(file, remove) {
  const preview = h("span", { class: "preview" }, icon("file")), detail = h("small", { class: "clip" });
  const el = h("li", { class: "chip" }, preview, h("span", { class: "about" }, h("span", { class: "clip" }, file.name), detail),
    h("button", { type: "button", class: "quiet square", "aria-label": `Remove: ${file.name}`, onclick: remove }, icon("cross")));
  let needsPreview = isImage(file.type);

  /** @param {Agent} agent */
  function update(agent) {
    const content = contentOf(file), warning = warningOf(file, agent);
    if (content && needsPreview) {
      needsPreview = false;
      void picture(content, thumbnailPixels).then(canvas => canvas && preview.replaceChildren(canvas));
    }
    detail.classList.toggle("caution", warning !== "");
    patch(detail, warning || size(file.size));
  }
  return { el, update };
}

/**
 * @param {Attachments} attachments
 * @param {HTMLTextAreaElement} prompt
 */
export function attachField(attachments, prompt) {
  const list = h("ul", { class: "chips", "aria-label": "Attachments", hidden: true }), refusal = h("p", { class: "error", role: "alert" });
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange: pick });
  const button = h("button", { type: "button", class: "quiet square attach", onclick: () => picker.click() }, icon("clip"));
  /** @type {Map<string, ReturnType<typeof chip>>} */
  let chips = new Map();

  /** @param {FileList | null | undefined} files */
  async function add(files) {
    const adding = [...files ?? []].map(file => attachments.add(file));
    patch(refusal);
    redraw();
    const reasons = (await Promise.all(adding)).filter(Boolean);
    if (reasons.length > 0) patch(refusal, reasons.join(" ")); // files that came earlier may be read later, and must not wipe it
    redraw();
  }

  function pick() {
    void add(picker.files);
    picker.value = ""; // or the same file could not be picked again
  }

  /** @param {Pending} file */
  function remove(file) {
    attachments.remove([file]);
    patch(refusal);
    prompt.focus();
    redraw();
  }

  prompt.onpaste = event => {
    const { files, types = [] } = event.clipboardData ?? {};
    // An office program copies text together with a picture of it.
    if (!files?.length || types.includes("text/plain") && types.includes("text/html")) return;
    event.preventDefault();
    void add(files);
  };

  /** @param {HTMLElement} area */
  function takeDropsOn(area) {
    /** @param {DragEvent} event */
    function drag(event) {
      if (!hasFiles(event) || prompt.disabled || !prompt.offsetParent) return;
      event.preventDefault();
      area.classList.toggle("dropping", event.type === "dragover");
      if (event.type === "drop") void add(event.dataTransfer?.files);
    }
    Object.assign(area, { ondragover: drag, ondragleave: drag, ondrop: drag });
  }

  /** @param {Agent} agent */
  function update(agent) {
    const kinds = [has(agent, "images") && "images", has(agent, "pdfs") && "PDFs", "text files"].filter(kind => kind !== false);
    button.title = `Attach ${kinds.join(", ")}`;
    button.ariaLabel = button.title;
    button.disabled = prompt.disabled;
    chips = new Map(attachments.all.map(file => [file.id, chips.get(file.id) ?? chip(file, () => remove(file))]));
    arrange(list, [...chips.values()].map(one => one.el));
    for (const one of chips.values()) one.update(agent);
    list.hidden = chips.size === 0;
  }
  return { el: h("div", { class: "contents" }, list, refusal, picker), button, takeDropsOn, update, clearRefusal: () => patch(refusal) };
}
