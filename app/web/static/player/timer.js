// Decides which seconds count: those in which a reader is at the puzzle.

export class Timer {
  isPaused = false;
  #isOnScreen = false;
  /** A reader who opens the player has come to play. One who passes its frame may not have. */
  #isTouched = window === top;

  constructor(root, onSecond) {
    this.root = root;
    const watch = (changes) => (this.#isOnScreen = changes.at(-1).isIntersecting);
    new IntersectionObserver(watch).observe(root.querySelector(".sheet"));
    setInterval(() => this.#isRunning && onSecond(), 1000);
  }

  get #isRunning() {
    return this.#isTouched && this.#isOnScreen && !this.isPaused && !document.hidden;
  }

  touch() {
    this.#isTouched = true;
  }

  /** A pause hides the grid, so that the time stays honest. */
  pause(isPaused) {
    this.isPaused = isPaused;
    this.root.classList.toggle("paused", isPaused);
    this.root.querySelector(".cover").hidden = !isPaused;
    this.root.querySelector("[data-tool=pause]").setAttribute("aria-pressed", isPaused);
    for (const part of this.root.querySelectorAll(".in-play")) part.inert = isPaused;
  }
}
