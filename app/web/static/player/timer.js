// Decides which seconds count: those in which a reader is at the puzzle.

export class Timer {
  #isOnScreen = false;
  /** A reader who opens the player has come to play. One who passes its frame may not have. */
  #isTouched = window === top;

  constructor(root, onSecond) {
    const watch = (changes) => (this.#isOnScreen = changes.at(-1).isIntersecting);
    new IntersectionObserver(watch).observe(root.querySelector(".sheet"));
    setInterval(() => this.#isRunning && onSecond(), 1000);
  }

  get #isRunning() {
    return this.#isTouched && this.#isOnScreen && !document.hidden;
  }

  touch() {
    this.#isTouched = true;
  }
}
