// A grid on the page. Cells are numbered row by row from 0, and digits from 1; 0 is a blank.

import { Pencil, span } from "./pencil.js";
import { Rules } from "./rules.js";

export class Board {
  /** What each cell shows. Laying out all of a large grid again would make typing lag. */
  #written = [];
  #cellAt = new Map();

  constructor(element) {
    const data = JSON.parse(element.dataset.board);
    const { kind, puzzle, clues, symbols, places, room, prize } = data;
    Object.assign(this, { element, kind, puzzle, clues, symbols, places, room, prize });
    this.rules = new Rules(data);
    this.digits = this.rules.digits;
    this.side = places.at(-1)[0] + 1;
    this.cells = [...element.querySelectorAll(".cell")];
    /** Those of the rows and then of the columns, if it has them. */
    this.lineNumbers = [...(element.closest(".numbered")?.querySelectorAll(".line-numbers > *") ?? [])];
    places.forEach((place, cell) => this.#cellAt.set(`${place}`, cell));
    for (const name of ["left", "top", "width", "height"]) {
      element.style.setProperty(`--room-${name}`, `${100 * room[name]}%`);
    }
    const whole = this.side + data.outside[0] + data.outside[1];
    const numbered = element.closest(".numbered");
    ["--before", "--after"].forEach((name, index) => {
      const share = `${(100 * data.outside[index]) / whole}${numbered ? "cqi" : "%"}`;
      if (data.outside[index]) (numbered ?? element.parentElement).style.setProperty(name, share);
    });
    this.measure();
    new ResizeObserver(() => this.measure()).observe(element);
  }

  /** Fits the pencil marks to the size that cells now have. */
  measure() {
    this.pencil = new Pencil(this.symbols, this.room, this.element.offsetWidth / this.side);
    this.element.classList.toggle("cramped", !this.pencil.inPlace);
    this.#written.forEach((content, cell) => content.marks.length && this.#draw(cell));
  }

  symbol(digit) {
    return this.symbols[digit - 1] ?? "";
  }

  /** Counted from 1, as people do. */
  placeOf(cell) {
    const [row, column] = this.places[cell];
    return { row: row + 1, column: column + 1 };
  }

  /** From a name such as `r4c7`. */
  cellNamed(name) {
    return this.#cellAt.get(`${name.match(/\d+/g).map((number) => number - 1)}`);
  }

  /** The next cell in a direction: across a samurai's gaps, and around the edge. */
  beside(cell, down, across) {
    let [row, column] = this.places[cell];
    do {
      row = (row + down + this.side) % this.side;
      column = (column + across + this.side) % this.side;
    } while (!this.#cellAt.has(`${row},${column}`));
    return this.#cellAt.get(`${row},${column}`);
  }

  /** Show a digit, or else pencil marks. */
  write(cell, digit, marks = []) {
    const before = this.#written[cell];
    if (before?.digit === digit && `${before.marks}` === `${marks}`) return;
    this.#written[cell] = { digit, marks };
    this.#draw(cell);
  }

  #draw(cell) {
    const { digit, marks } = this.#written[cell];
    this.cells[cell].replaceChildren(span(this.symbol(digit), "symbol"));
    if (!digit && marks.length) this.cells[cell].append(this.pencil.write(marks));
  }

  /** Give a class to just these cells. */
  paint(name, cells) {
    const chosen = new Set(cells);
    this.cells.forEach((element, cell) => element.classList.toggle(name, chosen.has(cell)));
  }
}
