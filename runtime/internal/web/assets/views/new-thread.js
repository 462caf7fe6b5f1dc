// The form that makes a thread and sends its first prompt.

import { call, explain, keyring } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { pathOf } from "../records.js";
import { capital, modes } from "../words.js";
import { keepDraft } from "./composer.js";
import { linkTo, page } from "./parts.js";
import { toast } from "./toast.js";

/**
 * @import { Link } from "../link.js"
 * @import { Provider } from "../records.js"
 */

const maxSuggestions = 20;

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

/** @type {(input: HTMLElement, label: string, hint: string) => HTMLElement} */
const choice = (input, label, hint) => h("label", { class: "choice" }, input, h("span", {}, label, h("small", {}, hint)));

/** @param {Link} link */
export function newThreadView(link) {
  const prompt = h("textarea", { name: "prompt", rows: 4, autofocus: true, placeholder: "What should the agent do?" });
  const cwd = h("input", { name: "cwd", class: "mono", required: true, list: "directories", autocapitalize: "off", spellcheck: "false", placeholder: "/path/to/project" });
  const provider = h("select", { name: "provider", required: true, onchange: takeDefaults });
  const model = h("input", { name: "model", autocapitalize: "off", spellcheck: "false" });
  const worktree = h("input", { type: "checkbox", name: "worktree" });
  const radios = Object.keys(modes).map(mode => h("input", { type: "radio", name: "mode", value: mode, checked: mode === "ask" }));
  const directories = h("datalist", { id: "directories" }), error = h("p", { class: "error", role: "alert" });
  const submit = h("button", { class: "primary" }, "Start thread"), keyFor = keyring();
  /** @type {Provider[] | undefined} */
  let providers;
  let busy = false, prepared = false;

  function takeDefaults() {
    const chosen = providers?.find(({ name }) => name === provider.value);
    for (const radio of radios) radio.checked = radio.value === (chosen?.mode ?? "ask");
    model.placeholder = chosen?.model ?? "The provider’s default";
  }

  async function prepare() {
    const used = [...link.records.threads.values()].reverse().filter(thread => !thread.worktree).map(thread => thread.cwd);
    patch(directories, [...new Set(used)].slice(0, maxSuggestions).map(value => h("option", { value })));
    cwd.value ||= used[0] ?? "";
    providers = (await call("GET", "v1/providers")).items;
    patch(provider, providers?.map(({ name, available, default: selected }) =>
      h("option", { value: name, selected, disabled: !available }, available ? name : `${name} (not installed)`)));
    takeDefaults();
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    redraw();
    const body = {
      cwd: cwd.value.trim(), provider: provider.value, model: model.value.trim(), mode: radios.find(radio => radio.checked)?.value,
      isolation: worktree.checked ? "worktree" : "shared",
    };
    try {
      const { id } = await call("POST", "v1/threads", body, keyFor(body));
      // The thread exists, so a prompt that cannot be sent waits in its composer.
      if (prompt.value.trim()) await call("POST", `v1/${pathOf(id)}/runs`, { prompt: prompt.value }).catch(failure => {
        keepDraft(id, prompt.value);
        toast(explain(failure));
      });
      location.hash = linkTo(id);
    } catch (failure) {
      patch(error, explain(failure));
    }
    busy = false;
    redraw();
  }

  function update() {
    submit.disabled = busy || !link.live;
    if (link.live && !prepared && !providers) prepare().catch(failure => patch(error, explain(failure)));
    prepared = link.live; // so one that failed is tried again with the next connection
  }

  prompt.onkeydown = event => {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) submit.click();
  };
  const form = h("form", { class: "form", onsubmit },
    field("Prompt", prompt), field("Directory", cwd), directories,
    choice(worktree, "Use a git worktree", "On a new branch from HEAD, so that your checkout is left alone"),
    h("div", { class: "pair" }, field("Provider", provider), field("Model", model)),
    h("fieldset", {}, h("legend", {}, "Mode"), h("div", { class: "pair" }, radios.map(radio => choice(radio, capital(radio.value), modes[radio.value])))),
    error, h("footer", {}, submit));
  return { el: page([h("h1", {}, "New thread")], form), update };
}
