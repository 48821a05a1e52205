// The cells that a digit goes into. A drag or Shift selects several, and so does a tap if that is on.

/** How near the pointer must come to a cell's middle, in cells, so that a drag can run diagonally. */
const REACH = 0.42;

export class Selection {
  /** Whether a finger selects cells, in place of scrolling the page. */
  isAdding = false;
  /** After a move, the next tap begins anew. */
  isSpent = true;
  /** Whether the click that is coming only ends a drag. */
  wasDragged = false;

  constructor(board, onDrag) {
    this.board = board;
    this.only(Math.max(0, board.clues.indexOf(0)));
    let start = null;
    board.element.addEventListener("pointerdown", (event) => {
      const cell = board.cells.indexOf(event.target.closest(".cell"));
      this.wasDragged = false;
      start = cell >= 0 && (event.pointerType === "mouse" || this.isAdding) ? { cell, event } : null;
    });
    board.element.addEventListener("pointermove", (event) => {
      const cell = start && event.buttons === 1 ? this.#cellUnder(event) : -1;
      if (cell < 0 || cell === (this.wasDragged ? this.cursor : start.cell)) return;
      // A click that slips over a cell's edge is still a click.
      const travel = Math.hypot(event.x - start.event.x, event.y - start.event.y);
      if (!this.wasDragged && travel < board.cells[cell].offsetWidth / 2) return;
      if (!this.wasDragged) this[this.#adds(event) ? "add" : "only"](start.cell);
      this.wasDragged = true;
      this.add(cell);
      onDrag();
    });
    // Chromium takes a quick drag for a fling, whatever the `touch-action`, and loses the next tap.
    board.element.addEventListener("touchmove", (event) => start && event.preventDefault(), { passive: false });
    addEventListener("pointerup", () => (start = null));
  }

  only(cell) {
    /** The cursor is the cell that has the focus. */
    [this.cells, this.cursor] = [[cell], cell];
  }

  add(cell) {
    [this.cells, this.cursor, this.isSpent] = [[...new Set([...this.cells, cell])], cell, false];
  }

  click(cell, event) {
    if (!this.#adds(event)) this.only(cell);
    else if (!this.cells.includes(cell)) this.add(cell);
    else if (this.cells.length > 1) this.cells = this.cells.filter((each) => each !== cell);
    [this.cursor, this.isSpent] = [this.cells.at(-1), false];
  }

  #adds({ shiftKey, ctrlKey, metaKey }) {
    return shiftKey || ctrlKey || metaKey || (this.isAdding && !this.isSpent);
  }

  #cellUnder({ x, y }) {
    const element = document.elementFromPoint(x, y)?.closest(".cell");
    if (!element) return -1;
    const { left, top, width } = element.getBoundingClientRect();
    const isNear = Math.hypot(x - left - width / 2, y - top - width / 2) < REACH * width;
    return isNear ? this.board.cells.indexOf(element) : -1;
  }
}
