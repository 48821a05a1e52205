// Lays out a cell's pencil marks, and never in type that is too small to read.

// In pixels: the least type size, and the least room for a mark in it.
const LEAST_TYPE = 7;
const LEAST_HEIGHT = 6;
const LEAST_WIDTH_OF_A_CHARACTER = 4.6;

export class Pencil {
  /** `room` is the part of a cell for marks, and `pixels` the width of a cell. */
  constructor(symbols, room, pixels) {
    const characters = Math.max(...symbols.map((symbol) => [...symbol].length));
    const [width, height] = [room.width * pixels, room.height * pixels];
    Object.assign(this, { symbols, room, width, height, characters });
    this.mostAcross = Math.max(1, Math.floor(width / characters / LEAST_WIDTH_OF_A_CHARACTER));
    this.mostDown = Math.max(1, Math.floor(height / LEAST_HEIGHT));
    /** Whether each digit has a place of its own. If not, the marks close up. */
    this.inPlace = room.across <= this.mostAcross && room.down <= this.mostDown;
  }

  /** Marks that do not fit end in an ellipsis. */
  write(marks) {
    const most = this.mostAcross * this.mostDown;
    let { across, down } = this.room;
    let texts = this.symbols.map((symbol, index) => (marks.includes(index + 1) ? symbol : ""));
    if (!this.inPlace) {
      texts = texts.filter(Boolean);
      if (texts.length > most) texts = [...texts.slice(0, most - 1), "…"];
      down = Math.min(this.mostDown, Math.max(2, Math.ceil(Math.sqrt(texts.length))));
      down = Math.max(down, Math.ceil(texts.length / this.mostAcross));
      across = Math.max(Math.min(2, this.mostAcross), Math.ceil(texts.length / down));
    }
    const fitting = Math.min((1.4 * this.width) / across / this.characters, this.height / down);
    const element = span("", "marks");
    element.style.gridTemplate = `repeat(${down}, minmax(0, 1fr)) / repeat(${across}, minmax(0, 1fr))`;
    element.style.fontSize = `${Math.max(LEAST_TYPE, Math.min(fitting * 1.1, 4 + fitting * 0.65, 20))}px`;
    element.append(...texts.map((text) => span(text)));
    return element;
  }
}

export function span(text, className = "") {
  return Object.assign(document.createElement("span"), { textContent: text, className });
}
