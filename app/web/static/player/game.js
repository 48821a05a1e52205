// A reader's progress with one puzzle. Nothing here touches the page.

const MOST_UNDOS = 300;
/** In a move of the history, in place of a cell: the time of the win that Clear put aside. */
const CLOCK = "clock";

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
    // For each cell its entry, followed by its pencil marks, which an entry only hides.
    this.squares = sound ? saved.squares : board.clues.map(() => [0]);
    // For each move, the cells that it changed and what they held.
    this.history = sound ? saved.history : [];
    this.seconds = sound ? saved.seconds : 0;
    this.countedAt = (sound && saved.countedAt) || 0;
    // Rises with every change but the clock's, to tell which of two windows is ahead.
    this.revision = (sound && saved.revision) || 0;
    // From a win until Clear the time stands, whatever is undone.
    this.isTimed = sound && Boolean(saved.isTimed || this.isWon);
    this.isPaused = sound && Boolean(saved.isPaused);
    this.hints = (sound && saved.hints) || 0;
    // For `plays.js`: the events that have happened, those still to be sent, and how the time compared.
    this.told = (sound && saved.told) || [this.isBegun && "start", this.isTimed && "solve"].filter(Boolean);
    this.unsent = (sound && saved.unsent) || [];
    this.standing = (sound && saved.standing) || null;
  }

  toJSON() {
    return { ...this, board: undefined };
  }

  /** Says whether it counted, which it does not if another window has just done so. */
  countSecond(now) {
    if (this.isTimed || this.isPaused || Math.abs(now - this.countedAt) < 900) return false;
    this.seconds += 1;
    this.countedAt = now;
    return true;
  }

  get entries() {
    return this.squares.map(([entry]) => entry);
  }

  /** The clues and the entries. */
  get values() {
    return this.squares.map((_, cell) => this.digitAt(cell));
  }

  get isBegun() {
    return this.squares.some((square) => square.some(Boolean));
  }

  get isFull() {
    return this.values.every(Boolean);
  }

  /** A puzzle has one solution, so a full grid that breaks no rule is that one. */
  get isWon() {
    return this.isFull && this.board.rules.conflicts(this.values).size === 0;
  }

  digitAt(cell) {
    return this.board.clues[cell] || this.squares[cell][0];
  }

  marksAt(cell) {
    return this.digitAt(cell) ? [] : this.squares[cell].slice(1);
  }

  /**
   * Also rubs the digit out of the pencil marks of the cell's peers, and gives back those that the
   * cell's earlier entry rubbed out. A digit of 0 only does the latter.
   */
  enter(cell, digit) {
    const [before, ...hidden] = this.squares[cell];
    if (this.board.clues[cell] || digit === before) return;
    const owed = this.#rubbedOutBy(cell);
    const peers = [...this.board.rules.peers[cell]].map((peer) => {
      const [entry, ...marks] = this.squares[peer];
      const kept = marks.filter((mark) => mark !== digit);
      return [peer, [entry, ...inOrder(owed.has(peer) ? [...kept, before] : kept)]];
    });
    this.#move([[cell, [digit, ...hidden]], ...peers]);
  }

  /** The peers that lost a mark to the cell's entry, and that no other entry denies it to. */
  #rubbedOutBy(cell) {
    const [digit] = this.squares[cell];
    const [, ...changes] = (digit && this.history.findLast(([[first]]) => first === cell)) || [];
    const isDenied = (peer) =>
      [...this.board.rules.peers[peer]].some((each) => each !== cell && this.squares[each][0] === digit);
    const lost = changes.filter(([peer, square]) => square.includes?.(digit, 1) && !isDenied(peer));
    return new Set(lost.map(([peer]) => peer));
  }

  toggleMark(cell, digit) {
    if (this.digitAt(cell)) return;
    const marks = new Set(this.marksAt(cell));
    if (!marks.delete(digit)) marks.add(digit);
    this.#move([[cell, [0, ...inOrder(marks)]]]);
  }

  /** A cell that has marks only loses some, as the reader may have ruled the others out. */
  fillMarks() {
    const values = this.values;
    const empty = [...values.keys()].filter((cell) => !values[cell]);
    const filled = empty.map((cell) => {
      const candidates = this.board.rules.candidates(values, cell);
      const kept = candidates.filter((digit) => this.marksAt(cell).includes(digit));
      return [cell, [0, ...(kept.length ? kept : candidates)]];
    });
    this.#move(filled);
  }

  /** The entry if there is one, and otherwise the pencil marks. */
  erase(cell) {
    if (this.squares[cell][0]) this.enter(cell, 0);
    else this.#move([[cell, [0]]]);
  }

  /** After a win this begins afresh, clock and all. */
  clear() {
    if (!this.isBegun && !this.isTimed) return;
    const clock = this.isTimed ? [[CLOCK, this.seconds]] : [];
    if (this.isTimed) [this.seconds, this.isTimed, this.standing] = [0, false, null];
    this.#move(this.squares.map((_, cell) => [cell, [0]]), clock);
  }

  /** Returns the first cell that the move had changed. */
  undo() {
    const move = this.history.pop() ?? [];
    for (const [cell, held] of move) {
      if (cell === CLOCK) [this.seconds, this.isTimed] = [held, true];
      else this.squares[cell] = held;
    }
    this.isTimed ||= this.isWon;
    return move.find(([cell]) => cell !== CLOCK)?.[0];
  }

  #move(wanted, alsoToUndo = []) {
    const changes = wanted.filter(([cell, square]) => `${square}` !== `${this.squares[cell]}`);
    const move = [...changes.map(([cell]) => [cell, this.squares[cell]]), ...alsoToUndo];
    if (!move.length) return;
    this.history = [...this.history, move].slice(-MOST_UNDOS);
    for (const [cell, square] of changes) this.squares[cell] = square;
    this.isTimed ||= this.isWon;
  }
}

function inOrder(marks) {
  return [...new Set(marks)].sort((one, other) => one - other);
}
