// Signs the browser in if its link has a code, and then starts the dashboard or says how to sign in.

import { start } from "./app.js";
import { token } from "./token.js";
import { redeem, signInView } from "./views/sign-in.js";

const [address, code] = location.hash.split("?code=");
if (code) history.replaceState(null, "", address);
// A link that is pasted into a tab that has the page changes only the fragment.
addEventListener("hashchange", () => location.hash.includes("?code=") && location.reload());

const failure = code ? await redeem(code) : undefined;
if (token()) start();
else document.body.replaceChildren(signInView(failure));
