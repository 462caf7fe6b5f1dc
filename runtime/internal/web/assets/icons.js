// Line icons on a grid of 16.

const paths = {
  inbox: "M2 9l1.8-5.3A1 1 0 0 1 4.7 3h6.6a1 1 0 0 1 .9.7L14 9v3a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1zM2 9h3.5l1 1.5h3l1-1.5H14",
  thread: "M4 3h8a2 2 0 0 1 2 2v4a2 2 0 0 1-2 2H8l-3 2.5V11H4a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2z",
  tree: "M2.5 2h4v3h-4zM10 6.2h3.5v3H10zM10 11.3h3.5v3H10zM4.5 5v5.8a2 2 0 0 0 2 2H10M4.5 5.7a2 2 0 0 0 2 2H10",
  task: "M3 3v4a2 2 0 0 0 2 2h8M10 6l3 3-3 3",
  subagent: "M8 2l5.2 3v6L8 14l-5.2-3V5zM8 8h.01",
  command: "M3 4.5L6.5 8 3 11.5M8.5 12H13",
  file_change: "M9 2H5a1.5 1.5 0 0 0-1.5 1.5v9A1.5 1.5 0 0 0 5 14h6a1.5 1.5 0 0 0 1.5-1.5v-7zM8 5.5v3.5M6.2 7.25h3.6M6.2 11.2h3.6",
  tool: "M9 2L3.5 9H8l-1 5 5.5-7H8z",
  network: "M8 14A6 6 0 1 0 8 2a6 6 0 0 0 0 12zM2 8h12M8 2c-3.3 3.3-3.3 8.7 0 12M8 2c3.3 3.3 3.3 8.7 0 12",
  rules: "M2 4.5l1.3 1.3L5.5 3.3M8 4.5h6M2.3 10l3 3M5.3 10l-3 3M8 11.5h6",
  key: "M5.3 13.5a2.8 2.8 0 1 0 0-5.6 2.8 2.8 0 0 0 0 5.6zM7.3 8.7L13 3M11.3 4.7l2 2",
  worker: "M3.5 2.5h9a1 1 0 0 1 1 1V6a1 1 0 0 1-1 1h-9a1 1 0 0 1-1-1V3.5a1 1 0 0 1 1-1zM3.5 9h9a1 1 0 0 1 1 1v2.5a1 1 0 0 1-1 1h-9a1 1 0 0 1-1-1V10a1 1 0 0 1 1-1zM5 4.75h.01M5 11.25h.01",
  trust: "M8 2l5 1.8v4c0 3-2.2 5.2-5 6.2-2.8-1-5-3.2-5-6.2v-4z",
  question: "M8 14A6 6 0 1 0 8 2a6 6 0 0 0 0 12zM6.3 6.4A1.75 1.75 0 1 1 8.7 8c-.5.25-.7.5-.7 1M8 11.2h.01",
  elicitation: "M4 2.5h8A1.5 1.5 0 0 1 13.5 4v8a1.5 1.5 0 0 1-1.5 1.5H4A1.5 1.5 0 0 1 2.5 12V4A1.5 1.5 0 0 1 4 2.5zM5.5 6.3h5M5.5 9.7h3",
  info: "M8 14A6 6 0 1 0 8 2a6 6 0 0 0 0 12zM8 7.5V11M8 5.2h.01",
  search: "M7 11.5a4.5 4.5 0 1 0 0-9 4.5 4.5 0 0 0 0 9zM10.3 10.3l3.2 3.2",
  usage: "M3.5 13V8.5M8 13V3M12.5 13V6",
  file: "M9 2H5a1.5 1.5 0 0 0-1.5 1.5v9A1.5 1.5 0 0 0 5 14h6a1.5 1.5 0 0 0 1.5-1.5v-7zM9 2v3.5h3.5",
  clip: "M13 7.6l-4.9 4.9a3.2 3.2 0 0 1-4.5-4.5l5-5a2.1 2.1 0 0 1 3 3l-5 5a1.05 1.05 0 0 1-1.5-1.5l4.6-4.6",
  plus: "M8 3v10M3 8h10",
  check: "M3 8.5l3.2 3L13 4.5",
  cross: "M4 4l8 8M12 4l-8 8",
  dash: "M4 8h8",
  stop: "M5.5 4h5A1.5 1.5 0 0 1 12 5.5v5a1.5 1.5 0 0 1-1.5 1.5h-5A1.5 1.5 0 0 1 4 10.5v-5A1.5 1.5 0 0 1 5.5 4z",
  back: "M10 3L5 8l5 5",
  next: "M6.5 4.5L10 8l-3.5 3.5",
  down: "M8 3v10M4 9l4 4 4-4",
  more: "M3 8.5a.5.5 0 1 0 0-1 .5.5 0 0 0 0 1zM8 8.5a.5.5 0 1 0 0-1 .5.5 0 0 0 0 1zM13 8.5a.5.5 0 1 0 0-1 .5.5 0 0 0 0 1z",
  bell: "M4 7a4 4 0 0 1 8 0c0 3 1.3 4.3 1.3 4.3H2.7S4 10 4 7zM6.8 13.6h2.4",
  keyboard: "M3 4h10a1.5 1.5 0 0 1 1.5 1.5v5A1.5 1.5 0 0 1 13 12H3a1.5 1.5 0 0 1-1.5-1.5v-5A1.5 1.5 0 0 1 3 4zM5.5 9.6h5M5 6.7h.01M8 6.7h.01M11 6.7h.01",
  leave: "M6.5 2.5H4A1.5 1.5 0 0 0 2.5 4v8A1.5 1.5 0 0 0 4 13.5h2.5M6.5 8h7M10.5 5l3 3-3 3",
};

/** @param {string} name one that is unknown, such as a new kind of request, gets the icon for information */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg"), path = document.createElementNS(namespace, "path");
  svg.setAttribute("class", "icon");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", paths[/** @type {keyof typeof paths} */ (name)] ?? paths.info);
  svg.append(path);
  return svg;
}
