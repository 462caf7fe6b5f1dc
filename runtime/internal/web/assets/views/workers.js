// The machines that run the daemon's agents. A new one's join string is held only by this view, and goes with it.

import { Problem, explain } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { may } from "../holder.js";
import { capital, count, date, span } from "../words.js";
import { workers } from "../workers.js";
import { addingForm, listedRows, removeButton } from "./listed.js";
import { dot, field, meter, page, verbatim } from "./parts.js";
import { secretPanel } from "./secret.js";
import { toast } from "./toast.js";

/** @import { Worker } from "../records.js" */

/** @param {string} join */
const commandFor = join => `REEVE_JOIN='${join.replaceAll("'", "'\\''")}' reeve worker run`;

/** @param {Worker} worker */
function stateOf({ status, draining, since }) {
  if (!since) return [`Has yet to join${draining ? ", and is draining" : ""}`];
  const time = h("span", { title: `Since ${date(since)}` }, span(Date.now() - Date.parse(since)));
  if (status === "draining") return ["Draining, and connected for ", time]; // a drain does not change since
  return [`${capital(status)} for `, time, draining && ", and draining"];
}

/** @type {(name: string, value: string | undefined) => HTMLElement[]} */
const fact = (name, value) => (value ? [h("dt", {}, name), h("dd", {}, value)] : []);

/** @param {Worker} worker */
const facts = ({ since, sessions, slots, labels, providers, max_mode, version }) => since && h("dl", {},
  h("dt", {}, "Sessions"), h("dd", {}, `${sessions} of ${slots}`, meter(sessions, slots)),
  fact("Labels", labels.join(", ")), fact("Providers", providers.join(", ") || "None is installed"), fact("Widest mode", max_mode), fact("Version", version));

const firstSteps = () => h("div", { class: "first-steps" },
  h("p", {}, "A daemon takes workers only if it listens for them. If this one does not, put this in its ", h("code", {}, "config.toml"),
    ", and run ", h("code", {}, "reeve restart"), ":"),
  h("pre", {}, '[workers]\nlisten = "0.0.0.0:7374"'),
  h("p", {}, "Adding a worker then gives one command to run on that machine. It needs Reeve, git, and its providers, installed and logged in."));

/** @param {import("../link.js").Link} link */
export function workersView(link) {
  /** @type {Map<string, string>} The join strings of those that have just been added, by name. */
  const joins = new Map();
  const name = h("input", { ...verbatim, name: "name", required: true, placeholder: "big" });
  const added = h("div", { class: "contents" }), steps = firstSteps();

  async function add() {
    try {
      const worker = await workers.add({ name: name.value.trim() });
      joins.set(worker.name, worker.join ?? "");
    } catch (failure) {
      if (failure instanceof Problem) throw failure;
      throw new Problem({ code: "unavailable", detail: "the daemon did not reply. If the worker is listed below, its join string is lost: remove it, and add it again" });
    }
  }

  /** @param {Worker} worker */
  async function remove({ name, sessions }) {
    const ended = sessions > 0 ? `That ends its ${count(sessions, "session")}. ` : "";
    if (!confirm(`Remove the worker ${name}? ${ended}Its join string stops working. Its threads keep their history, and cannot go on without it.`)) return;
    await workers.remove(name);
    hide(name);
  }

  /** @param {string} name */
  function hide(name) {
    joins.delete(name);
    redraw();
  }

  /** @param {Worker} worker */
  function drainButton({ name, draining }) {
    const label = draining ? "Cancel the drain" : "Drain";
    return may("admin") && h("button", {
      "data-key": label, class: "quiet", "aria-label": `${label}: ${name}`, title: !draining && "Give it no new work", disabled: !link.live,
      onclick: () => workers.change(name, { draining: !draining }).catch(error => toast(explain(error))),
    }, label);
  }

  /** @param {Worker} worker */
  const row = worker => h("li", { class: "worker", "data-key": worker.name },
    h("div", {}, h("b", {}, worker.name), h("small", { class: "state" }, dot(worker.status), h("span", {}, stateOf(worker)))),
    drainButton(worker), removeButton(link, "Remove", worker.name, () => remove(worker)),
    facts(worker), worker.refused && h("small", { class: "error" }, `Its last attempt to join was refused: ${worker.refused}`));

  const form = addingForm(link, { noun: "worker", main: name, content: [field("Name", name)], add });
  const list = listedRows(workers, {
    noun: "worker", inOrder: true, draw: row, text: ({ name, status, labels, providers }) => [name, status, ...labels, ...providers].join(" "),
  });

  function update() {
    workers.poll(link);
    steps.hidden = workers.items?.length !== 0;
    patch(added, [...joins].reverse().map(([name, join]) =>
      secretPanel(name, ["Run this on ", h("b", {}, name), ". It has that worker’s join string."], commandFor(join), () => hide(name))));
    form.update();
    list.update();
  }

  const lead = h("p", { class: "muted" }, "A worker is another machine that runs this daemon’s agents.");
  return { el: page([h("h1", {}, "Workers")], h("div", { class: "stack" }, lead, steps, form.el, added, list.el)), update };
}
