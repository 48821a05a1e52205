// Runs on a paper's own page. It gives each frame of the player the height of what it shows, and
// raises its events.
// The other side is player/frame.js.
(() => {
  const players = new URL("/p/", document.currentScript.src).href;
  const frames = () => [...document.querySelectorAll("iframe")].filter((each) => each.src.startsWith(players));
  const screen = () => Math.min(innerHeight, document.documentElement.clientHeight);
  const greet = (frame) => frame.contentWindow?.postMessage({ gridpress: "sized", screen: screen() }, "*");
  const known = new WeakSet();

  addEventListener("message", ({ source, data }) => {
    const frame = frames().find((each) => each.contentWindow === source);
    if (!frame) return;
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
