// What a reader has begun and solved in one paper, for the archive, the streak and the ways back.

import { keep, recall } from "./storage.js";

/** How many issues back a game that is unfinished is still pointed to. */
const RECENT_ISSUES = 7;

export class Diary {
  /** `home` is the address of the paper's player. */
  constructor(home) {
    this.home = home;
  }

  /** By date and slot: `date`, `slot`, `number`, and `seconds` once it is solved. */
  get #entries() {
    return recall(`diary ${this.home}`) ?? {};
  }

  entry(date, slot) {
    return this.#entries[`${date}/${slot}`];
  }

  /** The first win stands, whatever is undone or played again. */
  note(issue, game) {
    const [entries, key] = [this.#entries, `${issue.date}/${issue.slot}`];
    const before = entries[key];
    if (isSolved(before) || (!game.isTimed && game.isBegun === Boolean(before))) return;
    const entry = game.isTimed ? { ...issue, seconds: game.seconds } : issue;
    keep(`diary ${this.home}`, { ...entries, [key]: game.isBegun ? entry : undefined });
  }

  /** The issues in a row with a solved puzzle. The latest does not break it while it is open. */
  streak(latest) {
    const solved = new Set(Object.values(this.#entries).filter(isSolved).map((each) => each.number));
    const last = solved.has(latest) ? latest : latest - 1;
    let count = 0;
    while (solved.has(last - count)) count += 1;
    return count;
  }

  /** The most recent game that was left unfinished before the issue of this number. */
  unfinished(number) {
    const isRecent = (each) => number - RECENT_ISSUES <= each.number && each.number < number;
    const open = Object.values(this.#entries).filter((each) => !isSolved(each) && isRecent(each));
    return open.sort((one, other) => one.number - other.number).at(-1);
  }

  /** The address of the practice game that is in hand, if any. */
  get practice() {
    return recall(`practice ${this.home}`);
  }

  set practice(address) {
    keep(`practice ${this.home}`, address);
  }
}

export function isSolved(entry) {
  return Number.isFinite(entry?.seconds);
}
