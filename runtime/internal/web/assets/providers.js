// The providers, and what each can do.

import { Listing } from "./listing.js";

/** @import { Provider } from "./records.js" */

/** @type {Listing<Provider>} */
export const providers = new Listing("v1/providers");

/** @param {string} name */
export const providerNamed = name => providers.items?.find(provider => provider.name === name);

/** @type {(provider: string, feature: string) => boolean} */
export const has = (provider, feature) => providerNamed(provider)?.features?.includes(feature) ?? false;
