// What the browser keeps. It may refuse, as in a private window, and the player goes on without.
// Safari forgets what a frame from another site has stored, so embed.js keeps a copy in the page
// around the frame.

const PREFIX = "gridpress ";
const MOST_GAMES = 200;

/** What the browser would not take. Each item is the JSON of its `value`, and of when it was kept. */
const unstored = new Map();
/** The keys that were kept before the page around answered. */
const written = new Set();
const watchers = [];
/** The origin of the page around, once it has said what it keeps. */
let keeper = null;

/** False in a frame on another site, if the browser blocks what third parties store. */
export function canKeep() {
  try {
    return Boolean(keeper || localStorage);
  } catch {
    return false;
  }
}

export function recall(key) {
  return parse(read(key))?.value;
}

export function keep(key, value) {
  write(key, JSON.stringify({ at: Date.now(), value }));
  if (keeper) copyOut(key);
  else written.add(key);
}

/** Calls back when another tab, or the page around, changes the value. */
export function watch(key, callback) {
  watchers.push([key, callback]);
}

/** Calls back once the page around has brought its copies. */
export function joinKeeper(callback) {
  if (window === parent) return;
  const ask = () => parent.postMessage({ gridpress: "recall" }, "*");
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== parent) return;
    // The page's script may come after this one.
    if (data?.gridpress === "sized" && !keeper) ask();
    if (data?.gridpress !== "kept") return;
    keeper = origin === "null" ? "*" : origin;
    for (const [key, text] of Object.entries(data.items)) copyIn(key, text);
    for (const key of written) if (!(key in data.items)) copyOut(key);
    written.clear();
    callback();
  });
  ask();
}

function copyOut(key) {
  parent.postMessage({ gridpress: "keep", key, text: read(key) }, keeper);
}

/** Of two games the one with more moves wins, two diaries are joined, and otherwise the later wins. */
function copyIn(key, text) {
  const [own, other] = [parse(read(key)), parse(text)];
  if (!other || text === read(key)) return;
  const lead = own ? other.value?.revision - own.value?.revision || other.at - own.at : 1;
  const [older, newer] = lead > 0 ? [own, other] : [other, own];
  const value = key.startsWith("diary ") ? { ...older?.value, ...newer.value } : newer.value;
  write(key, JSON.stringify({ at: newer.at, value }));
  if (lead > 0) changed(key);
  else if (lead < 0) copyOut(key);
}

function changed(key) {
  for (const [watched, callback] of watchers) if (watched === key) callback(recall(key));
}

addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && changed(key.slice(PREFIX.length)));

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function read(key) {
  try {
    return unstored.get(key) ?? localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

function write(key, text) {
  try {
    if (localStorage.getItem(PREFIX + key) === null) makeRoom();
    localStorage.setItem(PREFIX + key, text);
    unstored.delete(key);
  } catch {
    unstored.set(key, text);
  }
}

function makeRoom() {
  const isGame = (key) => key.startsWith(PREFIX) && !/^\S+ (diary|practice|settings)\b/.test(key);
  const age = (key) => Number(localStorage.getItem(key).match(/\d+/));
  const games = Object.keys(localStorage).filter(isGame).sort((one, other) => age(other) - age(one));
  for (const key of games.slice(MOST_GAMES - 1)) localStorage.removeItem(key);
}
