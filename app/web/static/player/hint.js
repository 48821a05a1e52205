// A hint that is up. It unfolds page by page: where to look, each step, and only then the digit.

import { cellsOf, drawStep } from "../board/step.js";
import { paragraph } from "./message.js";

export class Hint {
  #page = 0;

  constructor(player, { pages }) {
    Object.assign(this, { player, pages });
    this.buttons = player.root.querySelector(".turning");
    this.buttons.hidden = false;
    player.root.classList.add("hinting");
    this.turn(0);
  }

  /** On the last page, that is to write the digit in. */
  goOn() {
    const { answer } = this.pages[this.#page].figure;
    if (!answer) return this.turn(1);
    this.player.point(answer[0]);
    this.player.write(answer[1], null);
  }

  turn(by) {
    const { board, zoom, words, message } = this.player;
    const steps = this.pages.length - 2;
    const number = (this.#page = Math.max(0, Math.min(steps + 1, this.#page + by)));
    const { name, text, figure } = this.pages[number];
    const about = [name && steps > 1 && words.say("step", { number, count: steps }), name].filter(Boolean);
    drawStep(board, figure);
    zoom.closeIn(cellsOf(board, figure));
    if (figure.answer) this.player.point(figure.answer[0]);
    else this.player.selectInSight();
    this.followMarks();
    message.show([
      ...(name ? [paragraph(about.join(": "), "about")] : []),
      paragraph(text),
      paragraph(this.#spoken(figure), "unseen"),
    ]);
    const next = figure.answer ? "enter_answer" : number === steps ? "show_answer" : number ? "next_step" : "why";
    const [back, more] = this.buttons.children;
    more.textContent = words.say(next);
    more.toggleAttribute("data-writes", Boolean(figure.answer));
    if (number === 0 && back === document.activeElement) more.focus();
    back.hidden = number === 0;
    message.reveal();
  }

  /** A reader who takes a struck candidate out of their own marks sees it fade. */
  followMarks() {
    const { board, game } = this.player;
    for (const { dataset, classList } of board.element.querySelectorAll(".candidate")) {
      const marks = game.marksAt(Number(dataset.cell));
      const isHeld = marks.includes(Number(dataset.candidate));
      classList.toggle("held", isHeld);
      classList.toggle("erased", marks.length > 0 && !isHeld);
    }
  }

  /** What the figure points at, for a reader who cannot see it. */
  #spoken({ area = [], highlighted = [], marks = [], answer }) {
    const { board, words } = this.player;
    const places = (cells) => cells.map((cell) => words.place(cell)).join("; ");
    if (answer) return words.say("seen_framed", { cells: places(answer.slice(0, 1)) });
    const struck = marks
      .filter(({ role }) => role === "struck")
      .map(({ cell, digit }) => `${board.symbol(digit)}, ${words.place(cell)}`);
    const [first, last] = [area[0], area.at(-1)].map((cell) => cell !== undefined && words.place(cell));
    const few = highlighted.length || area.length > 2 ? highlighted : area;
    const parts = [
      area.length > 2 && words.say("seen_area", { first, last }),
      few.length && words.say("seen_highlighted", { cells: places(few) }),
      struck.length && words.say("seen_struck", { cells: struck.join("; ") }),
    ];
    return parts.filter(Boolean).join(" ");
  }

  close() {
    this.buttons.hidden = true;
    this.player.root.classList.remove("hinting");
    drawStep(this.player.board);
    this.player.message.show([]);
  }
}
