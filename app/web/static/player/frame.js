// The player's side of a frame that sizes itself. The other side is embed.js, on the paper's page.

/** How long the page around may take to give the frame its new height. */
const RESIZING_MS = 500;
/** In pixels. No phone on its side is as high. */
const LOW_SCREEN = 480;

const page = document.documentElement;

/** On a low screen the grid stands beside all else. A frame is told by its page how high that is. */
export function fitScreen() {
  let told;
  const fit = () => {
    const height = told ?? Math.min(page.clientHeight, screen.availHeight);
    page.classList.toggle("sideways", height < LOW_SCREEN && page.clientWidth > height + 200);
    page.style.setProperty("--height", `${height}px`);
  };
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.gridpress !== "sized" || !Number.isFinite(data.screen)) return;
    told = data.screen;
    fit();
  });
  addEventListener("resize", fit);
  fit();
}

export function reportHeight() {
  if (window === parent) return;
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
