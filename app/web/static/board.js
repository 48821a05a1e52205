// A grid on the page. Cells are numbered row by row from 0, and digits from 1; 0 is a blank.

export class Board {
  /** What each cell shows. Laying out all of a large grid again would make typing lag. */
  #written = [];

  constructor(element) {
    const { kind, puzzle, clues, symbols, houses } = JSON.parse(element.dataset.board);
    Object.assign(this, { element, kind, puzzle, clues, symbols, houses });
    this.size = symbols.length;
    this.cells = [...element.querySelectorAll(".cell")];
    this.digits = symbols.map((_, index) => index + 1);
    this.peers = clues.map((_, cell) => {
      const shared = Object.values(houses).filter((house) => house.includes(cell));
      return new Set(shared.flat().filter((other) => other !== cell));
    });
  }

  symbol(digit) {
    return this.symbols[digit - 1] ?? "";
  }

  /** Counted from 1, as people do. */
  placeOf(cell) {
    return { row: Math.floor(cell / this.size) + 1, column: (cell % this.size) + 1 };
  }

  /** From a name such as `r4c7`. */
  cellNamed(name) {
    const [row, column] = name.match(/\d+/g).map(Number);
    return (row - 1) * this.size + column - 1;
  }

  /** Show a digit or else pencil marks, of which `removed` are struck out. */
  write(cell, digit, marks = [], removed = []) {
    const content = `${digit} ${marks} ${removed}`;
    if (this.#written[cell] === content) return;
    this.#written[cell] = content;
    this.cells[cell].replaceChildren(span(this.symbol(digit), "symbol"));
    if (!digit && marks.length) this.cells[cell].append(this.#pencilled(marks, removed));
  }

  /** Each mark has its own place, except on a large grid, where that would leave them too small. */
  #pencilled(marks, removed) {
    const places = this.size > 9 ? marks : this.digits;
    const across = Math.max(2, Math.ceil(Math.sqrt(places.length)));
    const small = (each) =>
      span(marks.includes(each) ? this.symbol(each) : "", removed.includes(each) ? "removed" : "");
    const element = span("", "marks");
    element.style.setProperty("--across", across);
    element.style.setProperty("--down", Math.max(2, Math.ceil(places.length / across)));
    element.append(...places.map(small));
    return element;
  }

  /** Give a class to just these cells. */
  paint(name, cells) {
    const chosen = new Set(cells);
    this.cells.forEach((element, cell) => element.classList.toggle(name, chosen.has(cell)));
  }

  /** Colour the houses and the cells that some steps of a solve reason about. */
  highlight(steps) {
    const houses = steps.flatMap((step) => step.houses);
    const cells = steps.flatMap((step) => [...step.cells, ...step.placements.map((p) => p.cell)]);
    this.paint("area", houses.flatMap((name) => this.houses[name]));
    this.paint("pattern", cells.map((name) => this.cellNamed(name)));
  }
}

function span(text, className) {
  return Object.assign(document.createElement("span"), { textContent: text, className });
}
