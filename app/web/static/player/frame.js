// The player's side of a frame that sizes itself. The other side is embed.js, on the paper's page.

/** How long the page around may take to give the frame its new height. */
const RESIZING_MS = 500;

export function reportHeight() {
  if (window === parent) return;
  const page = document.documentElement;
  const report = (isNewPage) => {
    const height = Math.ceil(page.getBoundingClientRect().height);
    parent.postMessage({ gridpress: "height", height, isNewPage }, "*");
  };
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.gridpress !== "sized" || page.matches(".sized")) return;
    page.classList.add("sized");
    report(true);
  });
  new ResizeObserver(() => report(false)).observe(page);
}

/**
 * Scrolls no further than it must, and once more if the frame then grows to make room.
 * If the elements do not all fit on the screen, the last one wins.
 */
export function reveal(...elements) {
  const scroll = () => elements.forEach((element) => element.scrollIntoView({ block: "nearest" }));
  scroll();
  addEventListener("resize", scroll, { signal: AbortSignal.timeout(RESIZING_MS) });
}
