// A reader's progress with one puzzle. Nothing here touches the page.

const MOST_UNDOS = 300;
/** In a move of the history, in place of a cell: the time of the win that Clear put aside. */
const CLOCK = "clock";
/** A cell's notes are numbers: one of these, plus a digit or the number of a colour. */
export const NOTES = { corner: 0, centre: 100, colour: 200 };
const COLOURS = 4;

export class Game {
  /** `saved` is what `toJSON` once gave. It is passed over if it does not fit. */
  constructor(board, saved) {
    this.board = board;
    const sound = this.fits(saved?.squares) && Array.isArray(saved.history) && Number.isFinite(saved.seconds);
    // For each cell its entry, followed by its notes. An entry only hides the pencil marks.
    this.squares = sound ? saved.squares : board.clues.map(() => [0]);
    // For each move, the cells that it changed and what they held.
    this.history = sound ? saved.history : [];
    // The same for each move that was undone.
    this.future = (sound && saved.future) || [];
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

  fits(squares) {
    const { clues, digits } = this.board;
    const isNote = (note) =>
      digits.includes(note) || digits.includes(note - NOTES.centre) || (note > NOTES.colour && note <= NOTES.colour + COLOURS);
    const isSquare = (square) =>
      Array.isArray(square) && [0, ...digits].includes(square[0]) && square.slice(1).every(isNote);
    return Array.isArray(squares) && squares.length === clues.length && squares.every(isSquare);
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

  marksAt(cell, sort = NOTES.corner) {
    if (this.digitAt(cell) && sort !== NOTES.colour) return [];
    return this.squares[cell].slice(1).filter((note) => sortOf(note) === sort).map((note) => note - sort);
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
      const kept = marks.filter((note) => !isMarkOf(digit, note));
      return [peer, [entry, ...inOrder([...kept, ...(owed.get(peer) ?? [])])]];
    });
    this.#move([[cell, [digit, ...hidden]], ...peers]);
  }

  /** By peer, the marks that it lost to the cell's entry, unless another entry denies them to it. */
  #rubbedOutBy(cell) {
    const [digit] = this.squares[cell];
    const isEntering = (move) => move.some(([each, held]) => each === cell && held[0] !== digit);
    const changes = (digit && this.history.findLast(isEntering)) || [];
    const isDenied = (peer) =>
      [...this.board.rules.peers[peer]].some((each) => each !== cell && this.squares[each][0] === digit);
    const owed = changes.filter(([peer]) => peer !== CLOCK && !isDenied(peer));
    return new Map(owed.map(([peer, [, ...notes]]) => [peer, notes.filter((note) => isMarkOf(digit, note))]));
  }

  /** As one move. */
  enterAll(cells, digit) {
    const [history, before, isTimed] = [this.history, [...this.squares], this.isTimed];
    for (const cell of cells) this.enter(cell, digit);
    const order = new Set([...cells, ...before.keys()]);
    const wanted = [...order].map((cell) => [cell, this.squares[cell]]);
    [this.history, this.squares, this.isTimed] = [history, before, isTimed];
    this.#move(wanted);
  }

  /** Takes it out of the cells if all have it, and otherwise puts it in. A cell has one colour. */
  toggleMark(cells, digit, sort = NOTES.corner) {
    const open = cells.filter((cell) => sort === NOTES.colour || !this.digitAt(cell));
    const added = open.every((cell) => this.marksAt(cell, sort).includes(digit)) ? [] : [sort + digit];
    const goes = (note) => (sort === NOTES.colour ? sortOf(note) === sort : note === sort + digit);
    this.#move(open.map((cell) => this.#renoted(cell, goes, added)));
  }

  /** A cell that has marks only loses some, as the reader may have ruled the others out. */
  fillMarks() {
    const values = this.values;
    const empty = [...values.keys()].filter((cell) => !values[cell]);
    const filled = empty.map((cell) => {
      const candidates = this.board.rules.candidates(values, cell);
      const kept = candidates.filter((digit) => this.marksAt(cell).includes(digit));
      return this.#renoted(cell, (note) => sortOf(note) === NOTES.corner, kept.length ? kept : candidates);
    });
    this.#move(filled);
  }

  /** The entries if there are any, or else the pencil marks, or else the colours. */
  erase(cells) {
    if (cells.some((cell) => this.squares[cell][0])) return this.enterAll(cells, 0);
    const isMark = (note) => sortOf(note) !== NOTES.colour;
    const hasMarks = cells.some((cell) => this.squares[cell].slice(1).some(isMark));
    this.#move(cells.map((cell) => this.#renoted(cell, (note) => isMark(note) || !hasMarks)));
  }

  #renoted(cell, goes, added = []) {
    const [entry, ...notes] = this.squares[cell];
    return [cell, [entry, ...inOrder([...notes.filter((note) => !goes(note)), ...added])]];
  }

  /** Takes over a game from another device, as a move that can be undone. */
  adopt({ squares, seconds, hints, told }) {
    if (!this.isTimed) this.seconds = Math.max(this.seconds, seconds);
    this.hints = Math.max(this.hints, hints);
    this.told = [...new Set([...this.told, ...told])];
    this.#move([...squares.entries()]);
  }

  /** After a win this begins afresh, clock and all. */
  clear() {
    if (!this.isBegun && !this.isTimed) return;
    const clock = this.isTimed ? [[CLOCK, this.seconds]] : [];
    if (this.isTimed) [this.seconds, this.isTimed, this.standing] = [0, false, null];
    this.#move(this.squares.map((_, cell) => [cell, [0]]), clock);
  }

  /** Like `redo`, it returns the first cell that the move had changed. */
  undo() {
    return this.#replay(this.history, this.future, (seconds) => [seconds, true]);
  }

  redo() {
    return this.#replay(this.future, this.history, () => [0, false]);
  }

  #replay(from, to, clockAfter) {
    const move = from.pop();
    if (!move) return undefined;
    to.push(move.map(([cell, held]) => [cell, cell === CLOCK ? held : this.squares[cell]]));
    for (const [cell, held] of move) {
      if (cell === CLOCK) [this.seconds, this.isTimed] = clockAfter(held);
      else this.squares[cell] = held;
    }
    this.isTimed ||= this.isWon;
    return move.find(([cell]) => cell !== CLOCK)?.[0];
  }

  #move(wanted, alsoToUndo = []) {
    const changes = wanted.filter(([cell, square]) => `${square}` !== `${this.squares[cell]}`);
    const move = [...changes.map(([cell]) => [cell, this.squares[cell]]), ...alsoToUndo];
    if (!move.length) return;
    this.future = [];
    this.history = [...this.history, move].slice(-MOST_UNDOS);
    for (const [cell, square] of changes) this.squares[cell] = square;
    this.isTimed ||= this.isWon;
  }
}

function sortOf(note) {
  return note - (note % 100);
}

function isMarkOf(digit, note) {
  return note === NOTES.corner + digit || note === NOTES.centre + digit;
}

function inOrder(marks) {
  return [...new Set(marks)].sort((one, other) => one - other);
}
