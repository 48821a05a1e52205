// What a reader has begun and solved in one paper, for the archive, the streak and the ways back.

import { keep, recall } from "./storage.js";

const MOST_PRACTICE_GAMES = 20;
const DAY_MS = 86_400_000;

/** A puzzle is its `date`, `slot` and `id`. A swap gives it another id, and a skip another number. */
export class Diary {
  /** `home` is the address of the paper's player. */
  constructor(home) {
    this.home = home;
  }

  /** Each has the puzzle's `date`, and `seconds` once it is solved. */
  get #entries() {
    return recall(`diary ${this.home}`) ?? {};
  }

  /** An entry that was saved without an id stands for whichever puzzle is in its place. */
  entry({ date, slot, id }) {
    const entries = this.#entries;
    return entries[`${date}/${slot}/${id}`] ?? entries[`${date}/${slot}`];
  }

  /** The first win stands, whatever is undone or played again. */
  note(puzzle, game) {
    const { date, slot, id } = puzzle;
    const before = this.entry(puzzle);
    if (isSolved(before) || (!game.isTimed && game.isBegun === Boolean(before))) return;
    const entry = game.isTimed ? { date, seconds: game.seconds } : game.isBegun ? { date } : undefined;
    keep(`diary ${this.home}`, { ...this.#entries, [`${date}/${slot}`]: undefined, [`${date}/${slot}/${id}`]: entry });
  }

  /**
   * The issues in a row with a solved puzzle. The latest does not break it while it is open.
   * `gaps` has the days from each issue to the one before, going back from the latest.
   */
  streak(latest, gaps) {
    const solved = new Set(Object.values(this.#entries).filter(isSolved).map(({ date }) => Date.parse(date)));
    let [day, count] = [Date.parse(latest), 0];
    for (const gap of [0, ...gaps]) {
      day -= gap * DAY_MS;
      if (solved.has(day)) count += 1;
      else if (gap) break;
    }
    return count;
  }

  /** The last of these puzzles that was left unfinished. */
  unfinished(puzzles) {
    return puzzles.findLast((puzzle) => this.entry(puzzle) && !isSolved(this.entry(puzzle)));
  }

  /** The practice games in hand, latest first: an `address` each, and a `name` if it was saved. */
  get practice() {
    const saved = recall(`practice ${this.home}`) ?? [];
    const games = typeof saved === "string" ? [{ address: saved }] : saved;
    return games.filter(({ address }) => address.startsWith(this.home));
  }

  notePractice(address, name, game) {
    const others = this.practice.filter((each) => each.address !== address);
    const own = game.isBegun && !game.isWon ? [{ address, name }] : [];
    keep(`practice ${this.home}`, [...own, ...others].slice(0, MOST_PRACTICE_GAMES));
  }
}

export function isSolved(entry) {
  return Number.isFinite(entry?.seconds);
}
