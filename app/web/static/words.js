// What the player says, in the publication's language.

const SINGLES = {
  "full-house": "last_cell",
  "hidden-single-box": "only_place",
  "hidden-single-line": "only_place",
  "naked-single": "only_symbol",
};

export class Words {
  constructor(phrases, board) {
    Object.assign(this, { phrases, board });
  }

  say(key, values = {}) {
    return this.phrases[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
  }

  place(cell) {
    return this.say("cell", this.board.placeOf(cell));
  }

  /** For a screen reader. */
  describe(cell, digit, marks, isWrong) {
    const pencilled = marks.map((mark) => this.board.symbol(mark)).join(" ");
    const parts = [
      this.board.symbol(digit) || this.say("empty"),
      this.board.clues[cell] && this.say("clue"),
      isWrong && this.say("wrong"),
      pencilled && `${this.say("pencil")} ${pencilled}`,
    ];
    return `${this.place(cell)}: ${parts.filter(Boolean).join(", ")}`;
  }

  /** Paragraphs. Reasoning beyond a single is the grader's own, and in English. */
  explain(hint) {
    const values = {
      symbol: this.board.symbol(hint.digit),
      cell: this.place(this.board.cellNamed(hint.cell)),
    };
    const conclusion = this.say("place", values);
    const single = hint.steps.length === 1 && SINGLES[hint.steps[0].technique];
    if (single) return [paragraph(`${this.say(single, values)} ${conclusion}`)];
    const reasons = hint.steps.length ? hint.steps.map((step) => step.text) : [hint.text];
    return [...reasons.map((text) => paragraph(text, "en")), paragraph(conclusion)];
  }
}

export function paragraph(text, language) {
  const element = Object.assign(document.createElement("p"), { textContent: text });
  if (language) element.lang = language;
  return element;
}

export function clock(seconds) {
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  const head = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${head}:${two(seconds % 60)}`;
}
