// The form that makes a thread and sends its first prompt.

import { call, explain, newKey } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { cannot, may } from "../holder.js";
import { draft, keepDraft } from "../storage.js";
import { capital, modes } from "../words.js";
import { focusOnArrival } from "./composer.js";
import { choice, field, isTouch, linkTo, page, providerOption, verbatim } from "./parts.js";
import { keepUnsent, sendUnsent, unsent } from "./prompts.js";

/**
 * @import { Link } from "../link.js"
 * @import { Provider, Rule } from "../records.js"
 *
 * @typedef {object} Draft
 * @property {string} [prompt]
 * @property {string} [cwd]
 * @property {string} [provider]
 * @property {string} [model]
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

const maxSuggestions = 20, maxTitle = 80;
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
  const prompt = h("textarea", { name: "prompt", rows: 4, autofocus: true, placeholder: "What should the agent do?" });
  const cwd = h("input", { name: "cwd", class: "mono", required: true, list: "directories", autocapitalize: "off", spellcheck: "false", placeholder: "~/project" });
  const provider = h("select", { name: "provider", required: true, onchange: changeProvider });
  const model = h("input", { name: "model", autocapitalize: "off", spellcheck: "false" });
  const worktree = h("input", { type: "checkbox", name: "worktree" });
  const base = h("input", { ...verbatim, name: "base", placeholder: "HEAD" }), branch = h("input", { ...verbatim, name: "branch", placeholder: "From the prompt" });
  const withChanges = h("input", { type: "checkbox", name: "with_changes" });
  const branching = h("div", { class: "contents" }, h("div", { class: "pair" }, field("Start from", base), field("New branch", branch)),
    choice(withChanges, "Take uncommitted changes along", "They are copied, and stay in your checkout too"));
  const allow = h("textarea", { ...verbatim, name: "allow", rows: 2, placeholder: "go test *" });
  const deny = h("textarea", { ...verbatim, name: "deny", rows: 2, placeholder: "git push *" });
  const radios = narrowestFirst.map(mode => h("input", { type: "radio", name: "mode", value: mode, onclick: chooseMode }));
  const directories = h("datalist", { id: "directories" }), usualMode = h("small", { class: "muted" }), error = h("p", { class: "error", role: "alert" });
  const submit = h("button", { class: "primary" }), limited = h("p", { class: "muted" });
  /** @type {Provider[] | undefined} */
  let providers;
  /** @type {Draft} */
  const kept = draft(draftName) ?? {};
  let busy = false, prepared = false;

  const mode = () => radios.find(radio => radio.checked)?.value ?? "ask";
  const setMode = (/** @type {string} */ value) => radios.forEach(radio => (radio.checked = radio.value === value));
  const chosenProvider = () => providers?.find(({ name }) => name === provider.value);
  const providersMode = () => chosenProvider()?.mode ?? "ask";

  [prompt.value, cwd.value, model.value] = [kept.prompt ?? "", kept.cwd ?? "", kept.model ?? ""];
  [allow.value, deny.value] = [kept.allow ?? "", kept.deny ?? ""];
  worktree.checked = kept.worktree ?? false;
  base.value = kept.base ?? "";
  branch.value = kept.branch ?? "";
  withChanges.checked = kept.withChanges ?? false;
  setMode(kept.mode ?? "ask");

  function keep() {
    Object.assign(kept, { prompt: prompt.value, cwd: cwd.value, model: model.value, allow: allow.value, deny: deny.value, worktree: worktree.checked });
    Object.assign(kept, { base: base.value, branch: branch.value, withChanges: withChanges.checked });
    if (providers) Object.assign(kept, { provider: provider.value, mode: mode() });
    keepDraft(draftName, kept);
    redraw();
  }

  function chooseMode() {
    Object.assign(kept, { mode: mode(), isModeChosen: true });
    keep();
  }

  /** Another provider's default may narrow a mode that nobody has chosen, and never widens one. */
  function changeProvider() {
    if (!kept.isModeChosen && narrowestFirst.indexOf(providersMode()) < narrowestFirst.indexOf(mode())) setMode(providersMode());
    keep();
  }

  async function prepare() {
    const used = [...link.records.threads.values()].reverse().flatMap(thread => (thread.worktree ? thread.worktree.repository ?? [] : thread.cwd));
    patch(directories, [...new Set(used)].slice(0, maxSuggestions).map(value => h("option", { value })));
    cwd.value ||= used[0] ?? "";
    providers = (await call("GET", "v1/providers")).items;
    patch(provider, providers?.map(one => providerOption(one, kept.provider ? one.name === kept.provider : one.default)));
    if (!kept.mode) setMode(providersMode());
    redraw();
  }

  /** Makes the thread. The same form gives the same one again, for as long as no reply has come. */
  async function create() {
    const body = {
      cwd: cwd.value.trim(), provider: provider.value, model: model.value.trim(), mode: mode(),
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
   * From here on the prompt is the thread's draft, so one that cannot be sent waits in its composer.
   * @param {string} thread
   * @param {string} first
   */
  async function begin(thread, first) {
    keepUnsent(thread, first);
    keepDraft(draftName, undefined);
    if (first.trim()) await sendUnsent(thread, false);
    keepDraft(draftName, undefined);
    if (prompt.value.startsWith(first)) keepUnsent(thread, unsent(thread).text + prompt.value.slice(first.length));
    if (!form.isConnected) return; // the person has gone on to something else
    if (!isTouch()) focusOnArrival(thread);
    location.hash = linkTo(thread);
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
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
    form.hidden = !may("admin");
    patch(limited, form.hidden && cannot("start a thread"));
    branching.hidden = !worktree.checked;
    submit.disabled = busy || !link.live || !providers;
    patch(submit, !busy ? "Start thread" : worktree.checked ? "Making the worktree…" : "Starting…");
    model.placeholder = chosenProvider()?.model ?? "The provider’s default";
    patch(usualMode, providersMode() !== "ask" && `The default for ${provider.value} is ${providersMode()}`);
    if (link.live && !prepared && !providers) prepare().catch(failure => patch(error, explain(failure)));
    prepared = link.live; // so one that failed is tried again with the next connection
  }

  prompt.onkeydown = event => {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) submit.click();
  };
  const form = h("form", { class: "form", onsubmit, oninput: keep },
    field("Prompt", prompt), field("Directory", cwd), directories,
    choice(worktree, "Use a git worktree", "On a new branch, so that your checkout is left alone"), branching,
    h("div", { class: "pair" }, field("Provider", provider), field("Model", model)),
    h("fieldset", {}, h("legend", {}, "Mode", usualMode), h("div", { class: "pair" }, radios.map(radio => choice(radio, capital(radio.value), modes[radio.value])))),
    h("details", { open: Boolean(allow.value || deny.value) }, h("summary", {}, "Rules for this thread and those beneath it"),
      h("div", { class: "pair" }, field("Allow these commands, one a line", allow), field("Deny these", deny))),
    h("footer", {}, submit), error);
  return { el: page([h("h1", {}, "New thread")], form, limited), update };
}
