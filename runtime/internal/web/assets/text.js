// Makes an agent's text unable to look like other text.

const invisible = /((?:[^\p{L}\p{M}\p{N}\p{P}\p{S} \n\t]|[\p{Default_Ignorable_Code_Point}\u2800])+)/u;
const reordering = /(?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}]/gu;
/** Past this many, what is spelled out is no longer also marked. */
const maxMarks = 500;

/** @param {string} characters */
const spell = characters => [...characters].map(character => {
  const hex = Number(character.codePointAt(0)).toString(16);
  if (character === "\r") return "\\r";
  return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
}).join("");

/**
 * For what is only read: spells out control characters, and those that reorder text.
 * @param {string} text
 */
export const prose = text => text.replace(reordering, spell);

/** @param {string} text */
const spelledParts = text => text.split(invisible).map((part, i) => (i % 2 ? spell(part) : part));

/**
 * The text of what exact gives.
 * @param {string} text
 */
export const spelled = text => spelledParts(text).join("");

/**
 * For what is approved: also spells out whatever is invisible, and marks it.
 * @param {string} text
 */
export function exact(text) {
  const parts = spelledParts(text);
  if (parts.length > 2 * maxMarks) return [parts.join("")];
  return parts.map((part, i) => (i % 2 ? Object.assign(document.createElement("mark"), { textContent: part }) : part));
}

/**
 * The start of a text on one line, which shows where its own lines end.
 * @param {string} text
 */
export const oneLine = text => text.trim().slice(0, 200).replace(/\s*\n\s*/g, " ↵ ");

/**
 * Drops the colours that a command wrote for a terminal.
 * @param {string} output
 */
export const uncoloured = output => output.replace(/\x1b\[[\d;]*[mK]/g, "");
