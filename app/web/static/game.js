// A reader's progress with one puzzle. Nothing here touches the page.

const MOST_UNDOS = 300;

export class Game {
  /** `saved` is what `toJSON` once gave. It is passed over if it does not fit. */
  constructor(board, saved) {
    this.board = board;
    const fits = (square) =>
      Array.isArray(square) && square.every((digit) => digit === 0 || board.digits.includes(digit));
    const sound =
      Array.isArray(saved?.squares) &&
      saved.squares.length === board.clues.length &&
      saved.squares.every((square) => fits(square) && square.length > 0) &&
      Array.isArray(saved.history) &&
      Number.isFinite(saved.seconds);
    // For each cell its entry, followed by its pencil marks.
    this.squares = sound ? saved.squares : board.clues.map(() => [0]);
    // For each move, the cells that it changed and what they held.
    this.history = sound ? saved.history : [];
    this.seconds = sound ? saved.seconds : 0;
    this.countedAt = (sound && saved.countedAt) || 0;
    this.lastWin = (sound && saved.lastWin) || 0;
    // Rises with every move and undo, to tell which of two windows is ahead.
    this.revision = (sound && saved.revision) || 0;
  }

  toJSON() {
    const { squares, history, seconds, countedAt, lastWin, revision } = this;
    return { squares, history, seconds, countedAt, lastWin, revision };
  }

  /** Says whether it counted, which it does not if another window has just done so. */
  countSecond(now) {
    if (Math.abs(now - this.countedAt) < 900) return false;
    this.seconds += 1;
    this.countedAt = now;
    return true;
  }

  get entries() {
    return this.squares.map(([entry]) => entry);
  }

  get isFull() {
    return this.squares.every((_, cell) => this.digitAt(cell));
  }

  /** A puzzle has one solution, so a full grid without a clash is that one. */
  get isWon() {
    const isSound = (house) => new Set(house.map((cell) => this.digitAt(cell))).size === house.length;
    return this.isFull && Object.values(this.board.houses).every(isSound);
  }

  digitAt(cell) {
    return this.board.clues[cell] || this.squares[cell][0];
  }

  marksAt(cell) {
    return this.squares[cell].slice(1);
  }

  /** Also rubs the digit out of the pencil marks of the cell's peers. */
  enter(cell, digit) {
    if (this.board.clues[cell]) return;
    const rubbed = [...this.board.peers[cell]].map((peer) => [
      peer,
      [this.squares[peer][0], ...this.marksAt(peer).filter((mark) => mark !== digit)],
    ]);
    this.#move([[cell, [digit]], ...rubbed]);
  }

  toggleMark(cell, digit) {
    if (this.digitAt(cell)) return;
    const marks = new Set(this.marksAt(cell));
    if (!marks.delete(digit)) marks.add(digit);
    this.#move([[cell, [0, ...[...marks].sort((a, b) => a - b)]]]);
  }

  erase(cell) {
    this.#move([[cell, [0]]]);
  }

  /** After a win this begins afresh, clock and all. */
  clear() {
    if (this.isWon) [this.lastWin, this.seconds] = [this.seconds, 0];
    this.#move(this.squares.map((_, cell) => [cell, [0]]));
  }

  /** Returns the first cell that the move had changed. */
  undo() {
    const move = this.history.pop() ?? [];
    this.revision += 1;
    for (const [cell, square] of move) this.squares[cell] = square;
    if (this.isWon) this.seconds = this.lastWin;
    return move[0]?.[0];
  }

  #move(wanted) {
    const changes = wanted.filter(([cell, square]) => `${square}` !== `${this.squares[cell]}`);
    if (!changes.length) return;
    this.revision += 1;
    const move = changes.map(([cell]) => [cell, this.squares[cell]]);
    this.history = [...this.history, move].slice(-MOST_UNDOS);
    for (const [cell, square] of changes) this.squares[cell] = square;
  }
}
