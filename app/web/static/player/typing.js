// Turns keys into digits. A symbol of two characters is typed as two keys in quick succession.

const PAUSE_MS = 1000;

export class Typing {
  #begun = null;

  constructor(symbols) {
    this.symbols = symbols;
  }

  interrupt() {
    this.#begun = null;
  }

  /**
   * The digit that a key stands for: 0 to empty the cell, and null if it only begins a symbol.
   * With `amends`, it takes the place of the digit that the key before gave.
   * Undefined for a key that means nothing here.
   */
  read(key, time) {
    const begun = this.#begun;
    this.#begun = null;
    if (begun && time - begun.time < PAUSE_MS) {
      const digit = this.#digitOf(begun.key + key);
      if (digit) return { digit, amends: Boolean(this.#digitOf(begun.key)) };
    }
    const lower = key.toLowerCase();
    if (this.symbols.some((each) => each.length > key.length && each.toLowerCase().startsWith(lower))) {
      this.#begun = { key, time };
    }
    const digit = this.#digitOf(key);
    if (digit || this.#begun) return { digit: digit || null, amends: false };
    // No keyboard has the shapes, so each is typed as its place in the row.
    if (/^\p{S}$/u.test(this.symbols[key - 1] ?? "")) return { digit: Number(key), amends: false };
    return key === "0" ? { digit: 0, amends: false } : undefined;
  }

  #digitOf(text) {
    const alike = (symbol) => symbol.toLowerCase() === text.toLowerCase();
    return this.symbols.indexOf(text) + 1 || this.symbols.findIndex(alike) + 1;
  }
}
