// The player: joins a game to the grid, the keys and the buttons.

import { Board } from "../board/board.js";
import { Zoom } from "../board/zoom.js";
import { Aids } from "./aids.js";
import { arrive, carry } from "./carrying.js";
import { Diary } from "./diary.js";
import { Game, NOTES } from "./game.js";
import { Hint } from "./hint.js";
import { Keyboard } from "./keyboard.js";
import { Message } from "./message.js";
import { Plays } from "./plays.js";
import { Selection } from "./selection.js";
import { Settings } from "./settings.js";
import { shareTime } from "./sharing.js";
import { Steady } from "./steady.js";
import { keep, recall, watch } from "./storage.js";
import { Timer } from "./timer.js";
import { drawClock, drawGame } from "./view.js";
import { Words, clock } from "./words.js";

export class Player {
  /** The sort of pencil mark that a digit makes, `corner` or `centre`, or null for an entry. */
  pen = null;
  /** The digit that was last pressed on the keypad. */
  #pressed = 0;
  /** What Check or a hint found, as the digit by cell. A mark goes when its entry does. */
  wrong = new Map();
  /** The hint that is up, if any. */
  openHint = null;

  constructor(root) {
    this.root = root;
    this.board = new Board(root.querySelector(".board"));
    this.zoom = new Zoom(this.board, root);
    this.words = new Words(JSON.parse(root.dataset.words), this.board);
    this.steady = new Steady(root);
    this.message = new Message(root, this.words, this.steady);
    this.aids = new Aids(this);
    this.plays = new Plays(this);
    this.timer = new Timer(root, () => this.tick());
    this.diary = new Diary(root.dataset.home);
    this.key = `${this.board.kind} ${this.board.puzzle}`;
    this.selection = new Selection(this.board, () => {
      this.draw();
      this.focus();
    });
    this.settings = new Settings(root, () => this.draw());
    this.load(recall(this.key));
    watch(this.key, (saved) => this.follow(saved));
    // A page that Back brings out of the browser's memory has heard of no move meanwhile.
    addEventListener("pageshow", ({ persisted }) => persisted && this.load(recall(this.key) ?? this.game));
    new Keyboard(this);
    root.addEventListener("click", (event) => this.click(event));
    addEventListener("hashchange", () => arrive(this));
    arrive(this);
    this.enable();
    this.plays.send();
  }

  /** With "digit first", the digit that a tap on a cell writes. */
  get armed() {
    return this.settings.digit_first && !this.selection.isAdding ? this.#pressed : 0;
  }

  /** Last of all, so that nothing looks live while a press on it would be lost. */
  enable() {
    for (const button of this.root.querySelectorAll("button, input")) button.disabled = false;
    this.root.querySelector("[role=grid]").removeAttribute("aria-disabled");
  }

  load(saved) {
    const before = this.game?.entries;
    this.game = new Game(this.board, saved);
    if (`${this.game.entries}` !== `${before}`) this.judge();
    this.noteInDiary();
    this.draw();
  }

  save() {
    this.game.revision += 1;
    keep(this.key, this.game);
  }

  draw() {
    drawGame(this);
    this.openHint?.followMarks();
  }

  /** Another window's clock may save its game just before it hears of a move made here. */
  follow(saved) {
    if (saved?.revision < this.game.revision) keep(this.key, this.game);
    else if (saved) this.load(saved);
  }

  /** A tab that slept may act before it hears what another has done. */
  catchUp() {
    const saved = recall(this.key);
    if (saved?.revision > this.game.revision) this.load(saved);
  }

  noteInDiary() {
    const { issue } = this.root.dataset;
    if (issue) this.diary.note(JSON.parse(issue), this.game);
  }

  tick() {
    this.catchUp();
    if (!this.game.countSecond(Date.now())) return;
    drawClock(this.root, this.game);
    keep(this.key, this.game);
  }

  click(event) {
    const { target, detail } = event;
    const cell = this.board.cells.indexOf(target.closest(".cell"));
    const { digit, tool, part, colour } = target.closest("button")?.dataset ?? {};
    this.timer.touch();
    if (cell >= 0) this.clickCell(cell, event);
    else if (digit) this.pressKey(Number(digit));
    else if (colour) this.write(Number(colour), "colour");
    else if (tool) this[tool]();
    else if (part) this.selectInSight();
    // After a mouse or a finger, keys go on working the grid.
    if ((digit || colour || tool || part) && detail) this.focus();
  }

  clickCell(cell, event) {
    if (event.detail && this.selection.wasDragged) return;
    this.selection.click(cell, event);
    this.draw();
    this.focus();
    if (this.selection.cells.length === 1) this.writeArmed();
  }

  pressKey(digit) {
    if (!this.settings.digit_first || this.selection.isAdding || this.selection.cells.length > 1) return this.write(digit);
    this.#pressed = digit === this.#pressed ? 0 : digit;
    this.draw();
  }

  /** In a cell that has it already, it takes the digit out again. */
  writeArmed() {
    if (!this.armed) return;
    if (!this.pen && this.game.squares[this.selection.cursor][0] === this.armed) this.erase();
    else this.write(this.armed);
  }

  step(down, across, isAdding) {
    const cell = this.board.beside(this.selection.cursor, down, across);
    this.selection[isAdding || this.selection.isAdding ? "add" : "only"](cell);
    this.zoom.follow(this.selection.cells);
    this.draw();
    this.focus();
    this.board.cells[cell].scrollIntoView({ block: "nearest" });
  }

  select(cell) {
    this.point(cell);
    this.focus();
  }

  /** Selects a cell, and leaves the focus where it is. */
  point(cell) {
    this.selection.only(cell);
    this.zoom.follow([cell]);
    this.draw();
  }

  focus() {
    this.board.cells[this.selection.cursor].focus({ preventScroll: true });
  }

  /** So that no digit goes into a cell that the zoom has left behind. */
  selectInSight() {
    const inSight = [...this.board.cells.keys()].filter((cell) => this.zoom.shows(cell));
    if (this.selection.cells.every((cell) => inSight.includes(cell))) return;
    this.point(inSight.find((cell) => !this.game.digitAt(cell)) ?? inSight[0]);
  }

  write(digit, pen = this.pen) {
    if (this.game.isWon) return;
    const { cells, cursor } = this.selection;
    this.move(() => (pen ? this.game.toggleMark(cells, digit, NOTES[pen]) : this.game.enterAll(cells, digit)));
    const conflict = this.settings.mistakes && this.board.rules.conflicts(this.game.values).get(cursor);
    const held = this.board.symbol(this.game.digitAt(cursor));
    this.message.speak(conflict ? `${held} ${this.words.breach(conflict)}` : "");
  }

  // The tools, each named as its button.

  pencil(pen = "corner") {
    this.pen = this.pen === pen ? null : pen;
    this.draw();
  }

  centre() {
    this.pencil("centre");
  }

  several() {
    Object.assign(this.selection, { isAdding: !this.selection.isAdding, isSpent: true });
    this.point(this.selection.cursor);
  }

  erase() {
    if (!this.game.isWon) this.move(() => this.game.erase(this.selection.cells));
  }

  undo(way = "undo") {
    this.move(() => this.point(this.game[way]() ?? this.selection.cursor));
    if (this.board.element.contains(document.activeElement)) this.focus();
  }

  redo() {
    this.undo("redo");
  }

  clear() {
    this.move(() => this.game.clear());
    this.tell("cleared");
  }

  fill() {
    this.move(() => this.game.fillMarks());
  }

  pause() {
    this.catchUp();
    this.game.isPaused = !this.game.isPaused;
    this.save();
    this.draw();
    this.steady.holdAll();
    this.root.querySelector(this.game.isPaused ? ".cover button" : "[data-tool=pause]").focus();
  }

  print() {
    window.print();
  }

  share() {
    shareTime(this);
  }

  carry() {
    carry(this);
  }

  async check() {
    const answer = await this.aids.ask("check");
    const count = answer?.wrong.length;
    this.strike(answer?.wrong ?? []);
    if (count) this.tell(count === 1 ? "one_wrong" : "many_wrong", "bad", { count });
    else if (answer) this.tell("all_right", "good");
  }

  /** Asked again, a hint says more. */
  async hint() {
    if (this.openHint) return this.openHint.turn(1);
    const { wrong, hint } = (await this.aids.ask("hint")) ?? {};
    if (wrong) {
      this.catchUp();
      this.game.hints += 1;
      this.save();
    }
    if (wrong?.length) {
      this.strike(wrong);
      this.select(wrong[0]);
      this.tell("mend_first", "bad", { cell: this.words.place(wrong[0]) });
    } else if (hint) {
      this.openHint = new Hint(this, hint);
    }
  }

  more() {
    this.openHint.goOn();
  }

  back() {
    this.openHint.turn(-1);
  }

  close() {
    if (!this.openHint) return;
    if (this.message.box.contains(document.activeElement)) this.focus();
    this.openHint.close();
    this.openHint = null;
  }

  strike(cells) {
    for (const cell of cells) this.wrong.set(cell, this.game.digitAt(cell));
    this.draw();
  }

  /** A hint stays up while only pencil marks change. */
  move(change) {
    this.catchUp();
    const before = `${this.game.entries}`;
    change();
    this.selection.isSpent = true;
    this.plays.notice();
    this.save();
    this.noteInDiary();
    const { practice, address } = this.root.dataset;
    if (practice) this.diary.notePractice(address, practice, this.game);
    if (!this.openHint || before !== `${this.game.entries}`) this.judge();
    this.draw();
    if (this.game.isFull) this.message.reveal();
  }

  judge() {
    for (const [cell, digit] of this.wrong) {
      if (this.game.digitAt(cell) !== digit) this.wrong.delete(cell);
    }
    this.close();
    if (this.game.isWon) this.message.tell("won", "good", { time: clock(this.game.seconds) });
    else if (this.game.isFull) this.message.tell("full_but_wrong");
    else this.message.show([]);
  }

  /** The answer to something that the reader has just asked for. */
  tell(phrase, tone, values) {
    this.close();
    this.message.tell(phrase, tone, values);
    this.message.reveal();
  }
}
