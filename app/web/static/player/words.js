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

  /** For a screen reader. `conflict` is the condition that the cell breaks, if any. */
  describe(cell, digit, { corner, centre, colour }, conflict, isWrong) {
    const spell = (marks) => marks.map((mark) => this.board.symbol(mark)).join(" ");
    const parts = [
      this.board.symbol(digit) || this.say("empty"),
      this.board.clues[cell] && this.say("clue"),
      this.board.prize.includes(cell) && this.say("prize_cell"),
      conflict && this.breach(conflict),
      isWrong && this.say("wrong"),
      corner.length && `${this.say("pencil")} ${spell(corner)}`,
      centre.length && `${this.say("centre")} ${spell(centre)}`,
      colour && this.say(`colour_${colour}`),
    ];
    const content = `${this.place(cell)}: ${parts.filter(Boolean).join(", ")}`;
    return [content, ...this.ownRules[cell]].join("; ");
  }

  /** A condition with no words of its own is told by the name of its rule. */
  breach({ name, rule }) {
    const own = `breaks_${name.replace("-", "_")}`;
    return this.say(own in this.phrases ? own : "breaks_rule", { rule: this.phrases[`rule_${rule}`] });
  }

  /** What others see drawn in and around the cell. */
  #ownRules(cell) {
    const drawn = this.board.rules.on[cell].filter(({ isDrawn }) => isDrawn);
    return drawn.map(({ name, rule, form, cells, total, number }) => {
      const values = { number, size: cells.length, sum: total, place: cells.indexOf(cell) + 1 };
      if (form === "line" || form === "arrow") {
        return this.say("on_line", { ...values, rule: this.phrases[`rule_${rule}`] });
      }
      const other = form === "pair" ? cells.find((each) => each !== cell) : cells[0];
      const isLess = name === "greater" && cells[1] === cell;
      return this.say(isLess ? "less" : name, { ...values, cell: this.place(other), last: this.place(cells.at(-1)) });
    });
  }
}
