// Tokens, cost and budgets: the sums, and their words. A cost is only ever one that a provider has reported.

/** @import { Thread, Usage } from "./records.js" */

const compact = new Intl.NumberFormat("en", { notation: "compact" });
const cents = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const lessThanCents = new Intl.NumberFormat("en", { style: "currency", currency: "USD", maximumSignificantDigits: 2 });

/** @param {number} tokens */
export const roughly = tokens => compact.format(tokens);

/** @param {number} amount */
export const dollars = amount => (amount > 0 && amount < 0.01 ? lessThanCents : cents).format(amount);

/** @param {Usage} [usage] */
export const tokensIn = usage => (usage ? usage.input_tokens + usage.output_tokens : 0);

/**
 * What a thread and all those beneath it have spent.
 * @param {Thread} thread
 */
export const spentBy = ({ usage, delegated_usage }) => ({
  tokens: tokensIn(usage) + tokensIn(delegated_usage),
  cost: (usage?.cost_usd ?? 0) + (delegated_usage?.cost_usd ?? 0),
});

/**
 * Its cost, or without one its tokens, or "".
 * @param {Thread} thread
 */
export function spentInShort(thread) {
  const { tokens, cost } = spentBy(thread);
  if (cost > 0) return dollars(cost);
  return tokens > 0 ? `${roughly(tokens)} tokens` : "";
}

/** @param {Usage} usage */
export const usageInWords = ({ input_tokens, output_tokens, cost_usd }) => [
  input_tokens + output_tokens > 0 && `${roughly(input_tokens)} tokens in, ${roughly(output_tokens)} out`,
  cost_usd && dollars(cost_usd),
].filter(Boolean).join(" · ");

/**
 * The limits of a family's budget, each with how much of it is used.
 * @param {Thread} top
 */
export function limitsOf(top) {
  const { tokens, cost } = spentBy(top), { max_tokens = 0, max_cost = 0 } = top;
  return [
    { used: tokens, limit: max_tokens, words: `${tokens.toLocaleString("en")} of ${max_tokens.toLocaleString("en")} tokens` },
    // The daemon rounds a sum likewise, so that the two agree on whether it is reached.
    { used: Math.round(cost * 1e9) / 1e9, limit: max_cost, words: `${dollars(cost)} of ${dollars(max_cost)}` },
  ].filter(({ limit }) => limit > 0);
}

/**
 * How full a thread's conversation is, or "".
 * @param {Thread} thread
 */
export function contextInShort({ context }) {
  if (!context?.used) return "";
  return context.size ? `${Math.round(100 * context.used / context.size)}% of context` : `${roughly(context.used)} in context`;
}

/**
 * When a thread's rate limit resets, or "" if that is past or unknown.
 * @param {Thread} thread
 */
export const comingReset = ({ rate_limit: { resets_at = "" } = {} }) => (Date.parse(resets_at) > Date.now() ? resets_at : "");
