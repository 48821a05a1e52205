// Nothing that changes the grid takes a tap just after it has moved. That tap was meant for whatever
// was there before, as the second half of a double tap is.

const SETTLING_MS = 500;

export class Steady {
  #tops = new Map();
  #timers = new Map();

  constructor(root) {
    this.root = root;
    this.rows = [...root.querySelectorAll(".keypad, .tools")];
    const notice = () => this.#notice();
    new MutationObserver(notice).observe(root.querySelector(".message"), { childList: true });
    new ResizeObserver(notice).observe(root.querySelector(".controls"));
  }

  /** For when the page may scroll, which a frame cannot see. */
  holdAll() {
    this.#hold(this.root);
  }

  #notice() {
    const origin = this.root.getBoundingClientRect().top;
    for (const row of this.rows) {
      const top = row.getBoundingClientRect().top - origin;
      if (Math.abs(top - (this.#tops.get(row) ?? top)) > 4) this.#hold(row);
      this.#tops.set(row, top);
    }
  }

  #hold(element) {
    element.classList.add("settling");
    clearTimeout(this.#timers.get(element));
    this.#timers.set(element, setTimeout(() => element.classList.remove("settling"), SETTLING_MS));
  }
}
