// Keeps the part of a page that has `data-live` up to date, every so many seconds.

const RETRY_SECONDS = 5;

let hasTyped = false;
addEventListener("input", () => (hasTyped = true));

function follow(region) {
  if (region.dataset.live) setTimeout(refresh, 1000 * region.dataset.live, region);
}

async function refresh(region) {
  if (document.hidden) return follow(region);
  try {
    const response = await fetch(location.href);
    // A reload leads to the sign-in. What was typed is carried through it only when it is sent.
    if (response.status === 401) return hasTyped ? follow(region) : location.reload();
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const before = region.dataset.says;
    update(region, page.getElementById(region.id));
    if (region.dataset.says !== before) announce(region.dataset.says);
    follow(region);
  } catch {
    setTimeout(refresh, 1000 * RETRY_SECONDS, region);
  }
}

/** Changes only what differs, so that a button keeps its focus, and a click on it is not lost. */
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || !(old instanceof Element)) return old.replaceWith(fresh);
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const [olds, news] = [[...old.childNodes], [...fresh.childNodes]];
  olds.slice(news.length).forEach((child) => child.remove());
  news.forEach((child, index) => (olds[index] ? update(olds[index], child) : old.append(child)));
}

function announce(text) {
  document.getElementById("announcer").textContent = text;
}

document.querySelectorAll("[data-live]").forEach(follow);
