// What the browser keeps. It may refuse, as in a private window, and the player goes on without.

const PREFIX = "gridpress ";
const MOST_KEPT = 200;

/** False in a frame on another site, if the browser blocks what third parties store. */
export function canKeep() {
  try {
    return Boolean(localStorage);
  } catch {
    return false;
  }
}

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key))?.value;
  } catch {
    return undefined;
  }
}

export function keep(key, value) {
  try {
    if (localStorage.getItem(PREFIX + key) === null) makeRoom();
    localStorage.setItem(PREFIX + key, JSON.stringify({ at: Date.now(), value }));
  } catch {
    // Progress then lasts as long as the page.
  }
}

/** Calls back when another tab changes the value. */
export function watch(key, callback) {
  addEventListener("storage", (event) => event.key === PREFIX + key && callback(recall(key)));
}

function makeRoom() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const age = (key) => Number(localStorage.getItem(key).match(/\d+/));
  keys.sort((one, other) => age(other) - age(one));
  for (const key of keys.slice(MOST_KEPT - 1)) localStorage.removeItem(key);
}
