// Shows one part of a large grid: one of a samurai's five, or a quarter. A small grid has no parts.

export class Zoom {
  constructor(board, root) {
    this.board = board;
    this.parts = [...root.querySelectorAll("[data-part]")].map((button) => {
      const [top, left, side] = button.dataset.part.split(" ").map(Number);
      return { button, top, left, side };
    });
    [this.whole] = this.parts;
    this.shown = this.whole;
    for (const part of this.parts) {
      part.button.addEventListener("click", () => this.show(part));
      part.button.disabled = false;
    }
  }

  show(part) {
    this.shown = part;
    const share = (cells) => `${(100 * cells) / part.side}%`;
    this.board.element.style.width = share(this.board.side);
    this.board.element.style.margin = `${share(-part.top)} 0 0 ${share(-part.left)}`;
    this.board.element.classList.toggle("zoomed", part !== this.whole);
    for (const each of this.parts) each.button.setAttribute("aria-pressed", each === part);
    this.board.lineNumbers.forEach((element, index) => {
      const line = index < this.board.side ? index - part.top : index - this.board.side - part.left;
      element.hidden = line < 0 || line >= part.side;
    });
    this.board.measure();
  }

  shows(cell, part = this.shown) {
    const [row, column] = this.board.places[cell];
    const within = (place, first) => first <= place && place < first + part.side;
    return !part || (within(row, part.top) && within(column, part.left));
  }

  /** If any of the cells is out of sight, moves to a part that has them all, or else to the whole. */
  follow(cells) {
    const fits = (part) => cells.every((cell) => this.shows(cell, part));
    if (!fits(this.shown)) this.show(this.parts.findLast(fits));
  }

  /** The same, but it also leaves the whole if that is too small to show candidates in their places. */
  closeIn(cells) {
    this.follow(cells);
    if (!this.whole || this.shown !== this.whole || this.board.pencil.inPlace || !cells.length) return;
    this.show(this.parts.findLast((part) => cells.every((cell) => this.shows(cell, part))));
  }
}
