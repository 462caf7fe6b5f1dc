// Each machine's providers, and what they can do.

import { Listing } from "./listing.js";
import { workerNamed } from "./workers.js";

/**
 * @import { Provider } from "./records.js"
 * @typedef {{provider: string, worker?: string}} Agent a provider on a machine, as a thread gives them
 */

/** @type {Map<string, Listing<Provider>>} By worker, with "" for the daemon's machine. */
const listings = new Map();
/** The machines whose providers have been asked for since the page was last drawn. */
const wanted = new Set([""]);

/** @param {string} [worker] */
export function providersOn(worker = "") {
  const listing = listings.get(worker) ?? new Listing(`v1/providers${worker && `?${new URLSearchParams({ worker })}`}`);
  listings.set(worker, listing);
  wanted.add(worker);
  return listing;
}

/**
 * Fetches those that are in use. A worker gives its own anew each time that it joins.
 * @param {import("./link.js").Link} link
 */
export function followProviders(link) {
  for (const worker of wanted) providersOn(worker).follow(link, workerNamed(worker)?.since);
  wanted.clear();
  wanted.add("");
}

/** @param {Agent} agent */
export const providerOf = ({ provider, worker }) => providersOn(worker).items?.find(({ name }) => name === provider);

/** @type {(agent: Agent, feature: string) => boolean} */
export const has = (agent, feature) => providerOf(agent)?.features?.includes(feature) ?? false;
