// Runs on a paper's own page. It gives each frame of the player the height of what it shows,
// raises its events, and keeps its games.
// The other sides are frame.js, plays.js and storage.js in player/.
(() => {
  const players = new URL("/p/", document.currentScript.src).href;
  const frames = () => [...document.querySelectorAll("iframe")].filter((each) => each.src.startsWith(players));
  const screen = () => Math.min(innerHeight, document.documentElement.clientHeight);
  const greet = (frame) => frame.contentWindow?.postMessage({ gridpress: "sized", screen: screen() }, "*");
  const known = new WeakSet();

  const PREFIX = `gridpress:${players} `;
  /** In characters. The storage is the paper's, so the oldest games soon make room. */
  const ROOM = 500_000;
  const keptKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));

  function bring(frame, keys) {
    const items = Object.fromEntries(keys.map((key) => [key.slice(PREFIX.length), localStorage.getItem(key)]));
    // A frame in a sandbox has no origin to name.
    frame.contentWindow?.postMessage({ gridpress: "kept", items }, frame.sandbox.length ? "*" : players);
  }

  function makeRoom() {
    const isGame = (key) => !/^(diary|practice|settings)\b/.test(key.slice(PREFIX.length));
    const age = (key) => Number(localStorage.getItem(key).match(/\d+/));
    let used = 0;
    for (const key of keptKeys().filter(isGame).sort((one, other) => age(other) - age(one))) {
      used += localStorage.getItem(key).length;
      if (used > ROOM) localStorage.removeItem(key);
    }
  }

  function store(frame, { gridpress, key, text }) {
    try {
      if (gridpress === "recall") return bring(frame, keptKeys());
      if (localStorage.getItem(PREFIX + key) === null) makeRoom();
      localStorage.setItem(PREFIX + key, text);
    } catch {
      // The frame still has its own storage.
    }
  }

  addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && frames().forEach((each) => bring(each, [key])));

  addEventListener("message", ({ source, data }) => {
    const frame = frames().find((each) => each.contentWindow === source);
    if (!frame) return;
    if (data?.gridpress === "recall" || data?.gridpress === "keep") store(frame, data);
    if (data?.gridpress === "start" || data?.gridpress === "solve") {
      const { gridpress: event, ...detail } = data;
      frame.dispatchEvent(new CustomEvent(`gridpress:${event}`, { detail, bubbles: true }));
    }
    if (data?.gridpress !== "height" || !Number.isFinite(data.height)) return;
    const hasBorderInside = getComputedStyle(frame).boxSizing === "border-box";
    const border = hasBorderInside ? frame.offsetHeight - frame.clientHeight : 0;
    frame.style.height = `${data.height + border}px`;
    greet(frame);
    if (!data.isNewPage) return;
    // A link at the foot of a long archive leads to a page that begins above the screen.
    if (known.has(frame) && document.activeElement === frame && frame.getBoundingClientRect().top < 0) {
      frame.scrollIntoView();
    }
    known.add(frame);
  });
  addEventListener("resize", () => frames().forEach(greet));
  frames().forEach(greet);
})();
