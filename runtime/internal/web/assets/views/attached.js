// The files that went with a prompt. An image is drawn, and anything can be saved, but nothing is opened.

import { bodyMs, explain, open } from "../api.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { pathOf } from "../records.js";
import { size } from "../words.js";
import { isImage, picture, thumbnailPixels } from "./picture.js";
import { toast } from "./toast.js";

/** @import { Attachment, Run } from "../records.js" */

const enlargedPixels = 4096;
/** How long the browser has to begin saving a file. */
const savingMs = 10_000;

/** A thumbnail takes its whole file, so they are fetched in turn, and leave connections for answers. */
let queue = Promise.resolve();

/**
 * The type that it gives is one that no browser shows.
 * @param {string} path
 */
async function fetchContent(path) {
  const reply = await open(path, { signal: AbortSignal.timeout(bodyMs) });
  return new Blob([await reply.blob()], { type: "application/octet-stream" });
}

/** @type {(name: string, content: Blob) => void} */
const save = (name, content) => {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), savingMs);
};

/** @type {(name: string, content: Blob, canvas: HTMLElement) => void} */
const enlarge = (name, content, canvas) => {
  /** @type {HTMLDialogElement} */
  const el = h("dialog", { class: "enlarged", "aria-label": name, onclose: () => el.remove() }, canvas,
    h("footer", {}, h("p", { class: "clip" }, name),
      h("button", { onclick: () => save(name, content) }, "Save"), h("button", { autofocus: true, onclick: () => el.close() }, "Close")));
  document.querySelector("main")?.append(el); // so it goes with the view
  el.showModal();
};

/** @type {(path: string, file: Attachment) => HTMLElement} */
const tile = (path, { name, media_type, size: bytes = 0 }) => {
  const isPicture = isImage(media_type), preview = h("span", { class: "preview" }, icon("file"));
  const el = h("button", { class: isPicture ? "thumbnail" : "chip", title: name, "aria-label": `${isPicture ? "Show" : "Save"}: ${name}`, onclick },
    preview, !isPicture && h("span", { class: "about" }, h("span", { class: "clip" }, name), h("small", {}, size(bytes))));

  async function onclick() {
    try {
      const content = await fetchContent(path), canvas = isPicture && await picture(content, enlargedPixels);
      if (!canvas) save(name, content);
      else if (el.isConnected && !document.querySelector("dialog[open]")) enlarge(name, content, canvas);
    } catch (error) {
      toast(explain(error));
    }
  }

  async function drawThumbnail() {
    const canvas = el.isConnected && await picture(await fetchContent(path), thumbnailPixels);
    if (canvas) preview.replaceChildren(canvas);
  }

  if (isPicture) {
    new IntersectionObserver((sightings, observer) => {
      if (!sightings.some(sighting => sighting.isIntersecting)) return;
      observer.disconnect();
      queue = queue.then(drawThumbnail).catch(() => {}); // its icon stays, and a click says why
    }).observe(el);
  }
  return el;
};

/** @param {Run} run */
export const attachedFiles = ({ id, attachments }) => attachments && h("div", { class: "attached", "data-key": "attached" },
  attachments.map((file, i) => tile(`v1/${pathOf(id)}/attachments/${i}`, file)));
