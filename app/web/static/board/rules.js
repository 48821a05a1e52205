// A puzzle's rules: which cells see each other, what a cell can hold, and what breaks a rule.
// Cells are numbered row by row from 0, and digits from 1. `values` has a digit or 0 for each cell.

export class Rules {
  constructor({ clues, symbols, houses, cages, marks, allowed }) {
    Object.assign(this, { cages, marks });
    this.digits = symbols.map((_, index) => index + 1);
    this.allowed = new Set(
      Object.entries(allowed).flatMap(([mark, ways]) => ways.map((way) => `${mark} ${way}`)),
    );
    /** For each cell, those that cannot hold the same digit. */
    this.peers = clues.map(() => new Set());
    for (const group of [...houses, ...cages.map((cage) => cage.cells)]) {
      for (const cell of group) {
        for (const other of group) if (other !== cell) this.peers[cell].add(other);
      }
    }
  }

  cageOf(cell) {
    return this.cages.find((cage) => cage.cells.includes(cell));
  }

  marksOn(cell) {
    return this.marks.filter((mark) => mark.cells.includes(cell));
  }

  /** What no peer holds, and the cell's own mark allows. Sums, signs and dots are left to reason. */
  candidates(values, cell) {
    const seen = new Set([...this.peers[cell]].map((peer) => values[peer]));
    const own = this.marksOn(cell).find((mark) => mark.cells.length === 1);
    const fits = (digit) => !own || this.allowed.has(`${own.mark} ${digit}`);
    return values[cell] ? [] : this.digits.filter((digit) => !seen.has(digit) && fits(digit));
  }

  /** By cell, the rule that its digit plainly breaks: `twice`, `sum`, or the name of a mark. */
  conflicts(values) {
    const found = new Map();
    const note = (rule, cells) => cells.forEach((cell) => values[cell] && found.set(cell, rule));
    for (const { mark, cells } of this.marks) {
      const held = cells.map((cell) => values[cell]);
      if (held.every(Boolean) && !this.allowed.has(`${mark} ${held}`)) note(mark, cells);
    }
    for (const { sum, cells } of this.cages) {
      const total = cells.reduce((total, cell) => total + values[cell], 0);
      if (cells.every((cell) => values[cell]) ? total !== sum : total >= sum) note("sum", cells);
    }
    this.peers.forEach((peers, cell) => {
      if ([...peers].some((peer) => values[peer] === values[cell])) note("twice", [cell]);
    });
    return found;
  }
}
