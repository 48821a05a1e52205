// What the player says, in the publication's language.

export function say(phrase, values = {}) {
  return phrase.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export function clock(seconds) {
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  const head = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${head}:${two(seconds % 60)}`;
}

export class Words {
  constructor(phrases, board) {
    Object.assign(this, { phrases, board });
    this.ownRules = board.cells.map((_, cell) => this.#ownRules(cell));
  }

  say(key, values) {
    return say(this.phrases[key], values);
  }

  place(cell) {
    return this.say("cell", this.board.placeOf(cell));
  }

  /** For a screen reader. `conflict` is the rule that the cell breaks, if any. */
  describe(cell, digit, marks, conflict, isWrong) {
    const pencilled = marks.map((mark) => this.board.symbol(mark)).join(" ");
    const parts = [
      this.board.symbol(digit) || this.say("empty"),
      this.board.clues[cell] && this.say("clue"),
      conflict && this.breach(conflict),
      isWrong && this.say("wrong"),
      pencilled && `${this.say("pencil")} ${pencilled}`,
    ];
    const content = `${this.place(cell)}: ${parts.filter(Boolean).join(", ")}`;
    return [content, ...this.ownRules[cell]].join("; ");
  }

  breach(rule) {
    return this.say(`breaks_${rule.replace("-", "_")}`);
  }

  /** What others see drawn in and around the cell. */
  #ownRules(cell) {
    const { rules } = this.board;
    const cage = rules.cageOf(cell);
    if (cage) {
      const number = rules.cages.indexOf(cage) + 1;
      return [this.say("cage", { number, size: cage.cells.length, sum: cage.sum })];
    }
    const drawn = rules.marksOn(cell).filter(({ mark }) => mark !== "no-dot");
    return drawn.map(({ mark, cells }) => {
      const other = cells.find((each) => each !== cell) ?? cell;
      const isLess = mark === "greater" && cells[1] === cell;
      return this.say(isLess ? "less" : mark, { cell: this.place(other) });
    });
  }
}
