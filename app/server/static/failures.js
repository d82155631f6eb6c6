// What went wrong and what to do next.

import { button, make, request, state, steps } from "./common.js";
import { commands } from "./files.js";
import { keepToken } from "./token.js";

const say = (text) => make("p", {}, text);

export function failure(error, retry) {
  const { file, code, advice = [] } = error;
  const [title, ...parts] = {
    offline: ["The server does not answer", steps([{ text: "Start it again, then try once more.", command: commands.serve }])],
    unauthorized: [
      "This browser is not signed in",
      say("Open the newest link that pincite serve printed; each works once. Or give the server's token:"),
      secretForm("Token", "Sign in", signIn),
    ],
    deleted: ["The index is gone", say(`${error.message}.`)],
    changed: ["This PDF has changed since it was indexed", say("Its lines may have moved, so nothing is drawn on it.")],
    outdated: ["This PDF was just indexed again", say("Load its new version to go on.")],
    missing: ["This PDF has been moved or deleted", say(`It is no longer at ${file?.path}.`)],
    failed: ["This PDF could not be read", say(`${error.message}.`)],
    locked: [
      "This PDF is locked",
      say("Give its password. The server keeps it in memory until it stops."),
      secretForm("Password", "Unlock", (body) => request(`files/${file.id}/password`, {}, null, { method: "POST", body }).then(retry)),
    ],
    unknown: [
      "This is no longer in the index",
      say("Its file was edited, moved or removed after this link was made. Search for it again."),
    ],
  }[code] ?? ["That did not work", say(error.message)];
  const node = state(title, ...parts, steps(advice), !["unknown", "locked"].includes(code) && button("Try again", retry));
  node.classList.add("failure");
  return node;
}

async function signIn(token) {
  if (!/^[!-~]+$/.test(token.trim())) throw new Error("That is no token.");
  keepToken(token.trim());
  location.reload();
}

function secretForm(name, verb, send) {
  const field = make("input", { type: "password", placeholder: name, ariaLabel: name, required: true, autocomplete: "off" });
  const refusal = make("p", { role: "alert" });
  const onsubmit = (event) => {
    event.preventDefault();
    send(field.value).catch(({ code, message }) => (refusal.textContent = code === "locked" ? "That password is wrong." : message));
  };
  return make("form.secret", { onsubmit }, field, make("button.action", {}, verb), refusal);
}
