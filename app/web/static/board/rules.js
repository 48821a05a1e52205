// A puzzle's rules: which cells see each other, what a cell can hold, and what breaks a rule.
// Cells are numbered row by row from 0, and digits from 1. `values` has a digit or 0 for each cell.
// The server lowers every rule to conditions of a few forms, so no rule is known here by name.

const TWICE = { name: "twice" };
const sum = (digits) => digits.reduce((total, digit) => total + digit, 0);

/** Each step from a cell to the next, where both have digits and the test fails. */
function wrongSteps({ cells, allowed }, held) {
  const isWrong = (at) => held[at - 1] && held[at] && !allowed.has(`${held[at - 1]},${held[at]}`);
  return cells.filter((_, at) => isWrong(at) || isWrong(at + 1));
}

/** A blank will add at least 1. */
function missesTotal(held, total) {
  return held.every(Boolean) ? sum(held) !== total : sum(held) >= total;
}

/** By form: the cells of a condition whose digits plainly break it. `held` has their digits. */
const BROKEN = {
  cell: ({ cells, allowed }, [digit]) => (digit && !allowed.has(`${digit}`) ? cells : []),
  apart: ({ cells }, [one, other]) => (one === other ? cells : []),
  pair: wrongSteps,
  line: wrongSteps,
  cage: ({ cells, total }, held) => (missesTotal(held, total) ? cells : []),
  arrow: ({ cells }, [circle, ...shaft]) => (circle && missesTotal(shaft, circle) ? cells : []),
  sandwich: ({ cells, total }, held) => {
    const [first, last] = [held.indexOf(1), held.indexOf(held.length)].sort((a, b) => a - b);
    const isWrong = first >= 0 && missesTotal(held.slice(first + 1, last), total);
    return isWrong ? cells.slice(first, last + 1) : [];
  },
};

export class Rules {
  constructor({ clues, symbols, houses, meanings }) {
    this.digits = symbols.map((_, index) => index + 1);
    this.conditions = meanings.flatMap(({ places, ...meaning }) => {
      const allowed = new Set(meaning.allowed.map(String));
      return places.map(([cells, total], at) => ({ ...meaning, allowed, cells, total, number: at + 1 }));
    });
    /** For each cell, its conditions. */
    this.on = clues.map((_, cell) => this.conditions.filter(({ cells }) => cells.includes(cell)));
    const cellsOf = (form) => this.conditions.filter((each) => each.form === form).map(({ cells }) => cells);
    this.groups = [...houses, ...cellsOf("cage")];
    /** For each cell, those that cannot hold the same digit. */
    this.peers = clues.map(() => new Set());
    for (const group of [...this.groups, ...cellsOf("apart")]) {
      for (const cell of group) {
        for (const other of group) if (other !== cell) this.peers[cell].add(other);
      }
    }
  }

  /** What no peer holds, and what the digits beside it allow. Sums are left to the reader. */
  candidates(values, cell) {
    const seen = new Set([...this.peers[cell]].map((peer) => values[peer]));
    const tested = this.on[cell].filter(({ allowed }) => allowed.size);
    const fits = (digit) =>
      tested.every((condition) => {
        const held = condition.cells.map((each) => (each === cell ? digit : values[each]));
        return !BROKEN[condition.form](condition, held).includes(cell);
      });
    return values[cell] ? [] : this.digits.filter((digit) => !seen.has(digit) && fits(digit));
  }

  /** By cell, the condition that its digit plainly breaks. One that is repeated comes first. */
  conflicts(values) {
    const found = new Map();
    const note = (cause, cells) => cells.forEach((cell) => values[cell] && found.set(cell, cause));
    for (const condition of this.conditions) {
      note(condition, BROKEN[condition.form](condition, condition.cells.map((cell) => values[cell])));
    }
    for (const group of this.groups) {
      note(TWICE, group.filter((cell) => group.some((x) => x !== cell && values[x] === values[cell])));
    }
    return found;
  }
}
