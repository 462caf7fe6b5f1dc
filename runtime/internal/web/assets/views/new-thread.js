// The form that makes a thread and sends its first prompt.

import { call, explain, newKey } from "../api.js";
import { Attachments } from "../attachments.js";
import { h, patch, redraw } from "../dom.js";
import { cannot, may } from "../holder.js";
import { has, providerOf, providersOn } from "../providers.js";
import { draft, keepDraft } from "../storage.js";
import { capital, modes } from "../words.js";
import { hasWorkers, workerNamed } from "../workers.js";
import { attachField } from "./attach.js";
import { budgetFields } from "./budget.js";
import { focusOnArrival } from "./composer.js";
import { directoryField } from "./directory.js";
import { modelFields } from "./model-fields.js";
import { choice, field, isTouch, linkTo, nameField, nameInput, page, verbatim } from "./parts.js";
import { providerField, workerFields } from "./placement.js";
import { keepUnsent, sendUnsent, unsent } from "./prompts.js";

/**
 * @import { Link } from "../link.js"
 * @import { Rule } from "../records.js"
 *
 * @typedef {object} Draft
 * @property {string} [prompt]
 * @property {string} [cwd]
 * @property {string} [worker]
 * @property {string} [labels]
 * @property {string} [provider]
 * @property {string} [model]
 * @property {string} [effort]
 * @property {string} [name]
 * @property {Parameters<typeof budgetFields>[0]} [budget]
 * @property {string} [mode]
 * @property {string} [allow]
 * @property {string} [deny]
 * @property {boolean} [worktree]
 * @property {string} [base]
 * @property {string} [branch]
 * @property {boolean} [withChanges]
 * @property {boolean} [isModeChosen]
 * @property {{key: string, filledIn: string}} [tried] a call that may have arrived
 */

const maxTitle = 80;
const draftName = "new-thread";
const narrowestFirst = Object.keys(modes);

/** @type {(commands: HTMLTextAreaElement) => Rule[]} Each line is one, and the field's name is their effect. */
const rulesIn = ({ name, value }) => value.split("\n").filter(line => line.trim()).map(command => ({ effect: name, command }));

/**
 * The daemon titles a thread by its first prompt too, but that comes after its branch has been named.
 * @param {string} prompt
 */
const titleFrom = prompt => [...prompt.trim().split("\n", 1)[0]].slice(0, maxTitle).join("").trim();

/** @param {Link} link */
export function newThreadView(link) {
  /** @type {Draft} */
  const kept = draft(draftName) ?? {};
  const prompt = h("textarea", { name: "prompt", rows: 4, autofocus: true, placeholder: "What should the agent do?" });
  const attachments = new Attachments(draftName), files = attachField(attachments, prompt);
  const directory = directoryField(kept.cwd ?? ""), cwd = directory.input;
  const place = workerFields(kept), provider = providerField(place, kept.provider);
  const agent = modelFields(), { model, effort } = agent;
  const name = nameInput(), budget = budgetFields(kept.budget ?? {});
  const worktree = h("input", { type: "checkbox", name: "worktree" }), worktreeHelp = h("span");
  const base = h("input", { ...verbatim, name: "base", placeholder: "HEAD" }), branch = h("input", { ...verbatim, name: "branch", placeholder: "From the name or the prompt" });
  const withChanges = h("input", { type: "checkbox", name: "with_changes" });
  const branching = h("div", { class: "contents" }, h("div", { class: "pair" }, field("Start from", base), field("New branch", branch)),
    choice(withChanges, "Take uncommitted changes along", "They are copied, and stay in your checkout too"));
  const allow = h("textarea", { ...verbatim, name: "allow", rows: 2, placeholder: "go test *" });
  const deny = h("textarea", { ...verbatim, name: "deny", rows: 2, placeholder: "git push *" });
  const radios = narrowestFirst.map(mode => h("input", { type: "radio", name: "mode", value: mode, onclick: chooseMode }));
  const usualMode = h("small", { class: "muted" }), error = h("p", { class: "error", role: "alert" });
  const submit = h("button", { class: "primary" }), limited = h("p", { class: "muted" });
  const toImport = h("a", { class: "button quiet import", href: "#/import" }, "Import a conversation");
  let busy = false, prepared = false;

  const mode = () => radios.find(radio => radio.checked)?.value ?? "ask";
  const setMode = (/** @type {string} */ value) => radios.forEach(radio => (radio.checked = radio.value === value));
  const chosenProvider = () => providerOf(provider.agent());
  const providersMode = () => chosenProvider()?.mode ?? "ask";

  prompt.value = kept.prompt ?? "";
  model.value = kept.model ?? "";
  effort.value = kept.effort ?? "";
  name.value = kept.name ?? "";
  allow.value = kept.allow ?? "";
  deny.value = kept.deny ?? "";
  worktree.checked = kept.worktree ?? false;
  base.value = kept.base ?? "";
  branch.value = kept.branch ?? "";
  withChanges.checked = kept.withChanges ?? false;
  setMode(kept.mode ?? "ask");

  function keep() {
    Object.assign(kept, { prompt: prompt.value, cwd: cwd.value, model: model.value, allow: allow.value, deny: deny.value, worktree: worktree.checked });
    Object.assign(kept, { base: base.value, branch: branch.value, withChanges: withChanges.checked });
    Object.assign(kept, { effort: effort.value, name: name.value, budget: budget.read(), ...place.typed() });
    if (prepared) Object.assign(kept, { provider: provider.wanted(), mode: mode() });
    keepDraft(draftName, kept);
    redraw();
  }

  function chooseMode() {
    Object.assign(kept, { mode: mode(), isModeChosen: true });
    keep();
  }

  /** Another provider's default, or a worker's cap, may narrow a mode that nobody has chosen. Neither widens one. */
  function narrowMode() {
    if (kept.isModeChosen) return;
    const bounds = [mode(), providersMode(), workerNamed(place.machine())?.max_mode];
    setMode(narrowestFirst.find(one => bounds.includes(one)) ?? mode());
  }

  function prepare() {
    prepared = true;
    if (!kept.mode) setMode(providersMode());
  }

  /** Makes the thread. The same form gives the same one again, for as long as no reply has come. */
  async function create() {
    narrowMode();
    const body = {
      cwd: cwd.value.trim(), ...place.read(), provider: provider.agent().provider, model: model.value.trim(), mode: mode(),
      name: name.value.trim(), effort: has(provider.agent(), "effort") ? effort.value.trim() : "", ...budget.read(),
      isolation: worktree.checked ? "worktree" : "shared", rules: [allow, deny].flatMap(rulesIn),
      ...(worktree.checked && { title: titleFrom(prompt.value), base: base.value.trim(), branch: branch.value.trim(), with_changes: withChanges.checked }),
    };
    const filledIn = JSON.stringify([body, prompt.value]);
    if (kept.tried?.filledIn !== filledIn) kept.tried = { key: newKey(), filledIn };
    keep();
    /** @type {{id: string}} */
    const { id } = await call("POST", "v1/threads", body, { key: kept.tried.key, slow: worktree.checked });
    return id;
  }

  /**
   * From here on the prompt and its files are the thread's draft, so what cannot be sent waits in its composer.
   * @param {string} thread
   * @param {string} first
   */
  async function begin(thread, first) {
    keepUnsent(thread, first);
    attachments.moveTo(new Attachments(thread));
    keepDraft(draftName, undefined);
    if (first.trim()) await sendUnsent(thread, false);
    keepDraft(draftName, undefined);
    attachments.moveTo(new Attachments(thread)); // any that came meanwhile
    if (prompt.value.startsWith(first)) keepUnsent(thread, unsent(thread).text + prompt.value.slice(first.length));
    if (!form.isConnected) return; // the person has gone on to something else
    if (!isTouch()) focusOnArrival(thread);
    location.hash = linkTo(thread);
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    if (attachments.obstacle) return patch(error, attachments.obstacle);
    busy = true;
    patch(error);
    const first = prompt.value;
    try {
      await begin(await create(), first);
    } catch (failure) {
      patch(error, explain(failure));
      error.scrollIntoView({ block: "nearest" });
      busy = false;
    }
    redraw();
  }

  function update() {
    const chosen = provider.agent(), isKnown = chosenProvider() !== undefined;
    if (!prepared && link.live && isKnown) prepare();
    if (isKnown) narrowMode();
    place.update(link);
    provider.update();
    directory.update(link, worktree.checked ? "" : place.machine());
    patch(worktreeHelp, place.machine() ? "Reeve takes a repository from the daemon’s machine to the worker" : "On a new branch, so that your checkout is left alone");
    form.hidden = !may("admin");
    toImport.hidden = form.hidden || !hasWorkers() && !providersOn().items?.some(one => one.available && has({ provider: one.name }, "import"));
    patch(limited, form.hidden && cannot("start a thread"));
    branching.hidden = !worktree.checked;
    submit.disabled = busy || !link.live || !isKnown;
    patch(submit, !busy ? "Start thread" : worktree.checked ? "Making the worktree…" : "Starting…");
    model.placeholder = chosenProvider()?.model ?? "The provider’s default";
    patch(usualMode, providersMode() !== "ask" && `The default for ${chosen.provider} is ${providersMode()}`);
    for (const part of [files, agent, budget]) part.update(chosen);
  }

  prompt.onkeydown = event => {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) submit.click();
  };
  const form = h("form", { class: "form", onsubmit, oninput: keep },
    h("div", { class: "first-prompt" }, field("Prompt", prompt), files.button, files.el), place.el, directory.el,
    choice(worktree, "Use a git worktree", worktreeHelp), branching,
    h("div", { class: "pair" }, provider.el, agent.modelField, nameField(name), agent.effortField),
    h("fieldset", {}, h("legend", {}, "Mode", usualMode), h("div", { class: "pair" }, radios.map(radio => choice(radio, capital(radio.value), modes[radio.value])))),
    h("details", { open: Boolean(allow.value || deny.value) }, h("summary", {}, "Rules for this thread and those beneath it"),
      h("div", { class: "pair" }, field("Allow these commands, one a line", allow), field("Deny these", deny))),
    h("details", { open: Object.values(kept.budget ?? {}).some(Boolean) }, h("summary", {}, "Budget and rate limits"), h("div", { class: "stack" }, budget.elements)),
    h("footer", {}, submit), error);
  const el = page([h("h1", {}, "New thread"), toImport], form, limited);
  files.takeDropsOn(el);
  return { el, update };
}
