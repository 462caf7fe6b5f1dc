// Fetches one file's patch, and reads it into lines.

import { readText } from "./api.js";
import { bytesIn, pathOf } from "./records.js";

/**
 * @import { FileChange } from "./records.js"
 *
 * @typedef {object} Line
 * @property {"hunk" | "note" | "same" | "added" | "removed"} kind
 * @property {string} text
 * @property {number} [number] in the file as it is afterwards, or for one that was removed, as it was before
 */

/** How much of one file's patch is read. */
const maxBytes = 1 << 20, maxLines = 5000;

/** @param {string} text */
const slashesIn = text => text.split("/").length - 1;

/** @type {(patch: string, file: FileChange) => Line[]} */
const linesOf = (patch, { path, old_path = path }) => {
  /** @type {Line[]} */
  const lines = [];
  let before = 0, after = 0, isOwn = false, isInHunk = false;
  // Each line of a file has a sign before it, and so cannot pass for a header.
  for (const line of patch.split("\n").slice(0, -1)) {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line), text = line.slice(1);
    if (line.startsWith("diff --git ")) {
      // Where a file has replaced a folder, or the other way round, its path also selects all that is in the folder.
      isOwn = slashesIn(line) === slashesIn(`a/${old_path} b/${path}`);
      isInHunk = false;
    } else if (isOwn && hunk) {
      before = Number(hunk[1]);
      after = Number(hunk[2]);
      isInHunk = true;
      lines.push({ kind: "hunk", text: line });
    } else if (!isInHunk) {
      continue;
    } else if (line[0] === "\\") {
      lines.push({ kind: "note", text: "No newline at the end of the file" });
    } else if (line[0] === "-") {
      lines.push({ kind: "removed", text, number: before++ });
    } else if (line[0] === "+") {
      lines.push({ kind: "added", text, number: after++ });
    } else {
      lines.push({ kind: "same", text, number: after++ });
      before++;
    }
  }
  return lines;
};

/**
 * @param {string} source a thread or a run
 * @param {FileChange} file
 */
export async function fetchLines(source, file) {
  const query = new URLSearchParams({ path: file.path });
  if (file.old_path) query.append("path", file.old_path);
  const patch = await readText(`v1/${pathOf(source)}/diff?${query}`, maxBytes), lines = linesOf(patch, file);
  // The limit may fall within a character.
  return { lines: lines.slice(0, maxLines), isCut: lines.length > maxLines || bytesIn(patch) > maxBytes - 4 };
}
