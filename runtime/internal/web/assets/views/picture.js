// Shows an attached image. It is decoded to pixels and drawn, so it never has an address at which a browser could open it.

import { h } from "../dom.js";

/** The longer side of a thumbnail, in pixels, which is enough for a dense screen. */
export const thumbnailPixels = 320;

/** @param {string} [type] */
export const isImage = (type = "") => /^image\/(png|jpeg|gif|webp)$/.test(type);

/**
 * Gives nothing for a file that is no image after all.
 * @param {Blob} content
 * @param {number} maxPixels of its longer side
 */
export async function picture(content, maxPixels) {
  const bitmap = await createImageBitmap(content).catch(() => undefined);
  if (!bitmap) return undefined;
  const scale = Math.min(maxPixels / Math.max(bitmap.width, bitmap.height), 1);
  const canvas = h("canvas", { width: Math.ceil(bitmap.width * scale), height: Math.ceil(bitmap.height * scale) });
  const pen = canvas.getContext("2d");
  if (pen) pen.imageSmoothingQuality = "high";
  pen?.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return canvas;
}
