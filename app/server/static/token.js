// The token that the API requires. It is kept in localStorage, which unlike a cookie belongs to one port.

const KEY = "pincite-token";
const PLACE_KEY = "pincite-place";

export const authorization = () => ({ Authorization: `Bearer ${localStorage.getItem(KEY) ?? ""}` });

export function keepToken(token) {
  localStorage.setItem(KEY, token);
  localStorage.removeItem(PLACE_KEY);
}

// A sign-in link names no place, so it leads to the one that the browser was last turned away from.
export const keepPlace = () => localStorage.setItem(PLACE_KEY, location.search);

// Trades the code of a sign-in link for the token. The code leaves the address bar first, so it is never shared.
async function signIn() {
  const code = new URLSearchParams(location.hash.slice(1)).get("sign-in");
  if (!code) return false;
  history.replaceState(null, "", location.pathname + (location.search || localStorage.getItem(PLACE_KEY) || ""));
  try {
    const response = await fetch("sign-in", { method: "POST", headers: { Authorization: `Bearer ${code}` } });
    if (response.ok) keepToken((await response.json()).token);
  } catch {
    // The first request to the API fails too, and says what to do.
  }
  return true;
}

await signIn();
addEventListener("hashchange", async () => (await signIn()) && location.reload());
