// What went wrong and what to do next.

import { button, make, request, state, steps } from "./common.js";
import { library } from "./files.js";
import { keepPlace, keepToken } from "./token.js";

const REFUSALS = { locked: "That password is wrong.", unauthorized: "That token is wrong." };
const say = (text) => make("p", {}, text);

export function failure(error, retry) {
  const { file, code, advice = [] } = error;
  if (code === "unauthorized") keepPlace();
  const [title, ...parts] = {
    offline: ["The server does not answer", steps([{ text: "Start it again, and this page will go on.", command: library.commands.serve }])],
    unauthorized: [
      "This browser is not signed in",
      say("Open the newest link that pincite serve printed; each works once. Or give the server's token:"),
      secretForm("Token", "Sign in", signIn),
    ],
    deleted: ["The index is gone", say(`${error.message}.`)],
    changed: ["This file has changed since it was indexed", say("Its lines may have moved, so nothing is drawn on it.")],
    outdated: ["This file was just indexed again", say("Load its new version to go on.")],
    missing: ["This file has been moved or deleted", say(`It is no longer at ${file?.path}.`)],
    failed: ["This file could not be read", say(`${error.message}.`)],
    locked: [
      "This file is locked",
      say(`Give its password${file?.is_locked ? ", and its text will be added to the index" : ""}. The server keeps the password in memory until it stops.`),
      secretForm("Password", "Unlock", (body) => request(`files/${file.id}/password`, {}, null, { method: "POST", body }).then(retry)),
    ],
    unknown: [
      "This is no longer in the index",
      say("Its file was edited, moved or removed after this link was made. Search for it again."),
    ],
  }[code] ?? ["That did not work", say(error.message)];
  const node = state(title, ...parts, steps(advice), !["unknown", "locked", "unauthorized"].includes(code) && button("Try again", retry));
  node.classList.add("failure");
  return node;
}

async function signIn(token) {
  if (!/^[!-~]+$/.test(token.trim())) throw new Error("That is no token.");
  await request("files", {}, null, { headers: { Authorization: `Bearer ${token.trim()}` } });
  keepToken(token.trim());
  location.reload();
}

function secretForm(name, verb, send) {
  const field = make("input", { type: "password", placeholder: name, ariaLabel: name, required: true, autocomplete: "off" });
  const refusal = make("p", { role: "alert" });
  const submit = make("button.action", {}, verb);
  const onsubmit = (event) => {
    event.preventDefault();
    refusal.textContent = "";
    submit.disabled = true; // indexing a locked file takes a while
    send(field.value)
      .catch(({ code, message }) => (refusal.textContent = REFUSALS[code] ?? message))
      .finally(() => (submit.disabled = false));
  };
  return make("form.secret", { onsubmit }, field, submit, refusal);
}
