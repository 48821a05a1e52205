// The player: joins a game to the grid, the keys and the buttons.

import { Board } from "./board.js";
import { Game } from "./game.js";
import { canKeep, keep, recall, watch } from "./storage.js";
import { Typing } from "./typing.js";
import { Words, clock, paragraph } from "./words.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

class Player {
  pencilling = false;
  /** What Check or a hint found, as the digit by cell. A mark goes when its entry does. */
  wrong = new Map();

  constructor(root) {
    this.root = root;
    this.board = new Board(root.querySelector(".board"));
    this.words = new Words(JSON.parse(root.dataset.words), this.board);
    this.typing = new Typing(this.board.symbols);
    this.key = `${this.board.kind} ${this.board.puzzle}`;
    this.selected = Math.max(0, this.board.clues.indexOf(0));
    this.load(recall(this.key));
    watch(this.key, (saved) => this.follow(saved));
    root.addEventListener("click", (event) => this.click(event));
    document.addEventListener("keydown", (event) => this.press(event));
    setInterval(() => this.tick(), 1000);
    this.offerToResume();
    root.querySelector(".not-kept").hidden = canKeep() || window === top;
    this.enable();
  }

  /** Last of all, so that nothing looks live while a press on it would be lost. */
  enable() {
    for (const button of this.root.querySelectorAll("button")) button.disabled = false;
    this.root.querySelector("[role=grid]").removeAttribute("aria-disabled");
  }

  load(saved) {
    const before = this.game?.squares.join(";");
    this.game = new Game(this.board, saved);
    if (this.game.squares.join(";") !== before) this.judge();
    this.draw();
  }

  /** Another window's clock may save its game just before it hears of a move made here. */
  follow(saved) {
    if (saved?.revision < this.game.revision) keep(this.key, this.game);
    else this.load(saved);
  }

  offerToResume() {
    const key = `practice ${this.root.dataset.home}`;
    const address = recall(key);
    if (address && !("practice" in this.root.dataset)) {
      Object.assign(this.root.querySelector(".resume"), { href: address, hidden: false });
    }
  }

  tick() {
    if (document.hidden || this.game.isWon) return;
    if (!this.game.countSecond(Date.now())) return;
    this.root.querySelector(".timer").textContent = clock(this.game.seconds);
    keep(this.key, this.game);
  }

  click({ target, detail }) {
    const cell = this.board.cells.indexOf(target.closest(".cell"));
    const { digit, tool } = target.closest("button")?.dataset ?? {};
    this.typing.interrupt();
    if (cell >= 0) this.select(cell);
    else if (digit) this.write(Number(digit), this.pencilling);
    else if (tool) this[tool]();
    // After a mouse or a finger, keys go on working the grid.
    if ((digit || tool) && detail) this.board.cells[this.selected].focus({ preventScroll: true });
  }

  press(event) {
    const { key, target } = event;
    const inGrid = this.board.element.contains(target);
    if (!inGrid && target !== document.body && !target.closest(".keypad, .tools")) return;
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (key.toLowerCase() !== "z" || event.altKey || event.shiftKey) return;
      this.undo();
    } else if (key in ARROWS) {
      this.step(...ARROWS[key]);
    } else if (key === "Delete" || key === "Backspace") {
      this.erase();
    } else if (key === " ") {
      if (target.closest("button")) return;
      this.pencil();
    } else if ([...key].length > 1 || !this.type(event)) {
      return;
    }
    if (key.length > 1) this.typing.interrupt();
    event.preventDefault();
  }

  type({ key, timeStamp }) {
    const typed = this.typing.read(key, timeStamp);
    if (typed?.amends && this.lastKeyMoved && !this.game.isWon) this.game.undo();
    const lastMove = this.game.history.at(-1);
    if (typed?.digit) this.write(typed.digit, this.pencilling);
    else if (typed?.digit === 0) this.erase();
    this.lastKeyMoved = this.game.history.at(-1) !== lastMove;
    return typed;
  }

  step(down, across) {
    const { size } = this.board;
    const { row, column } = this.board.placeOf(this.selected);
    const wrapped = (place) => (place - 1 + size) % size;
    this.select(wrapped(row + down) * size + wrapped(column + across));
    this.board.cells[this.selected].scrollIntoView({ block: "nearest" });
  }

  select(cell) {
    this.selected = cell;
    this.draw();
    this.board.cells[cell].focus({ preventScroll: true });
  }

  write(digit, asMark) {
    if (this.game.isWon) return;
    this.move(() => this.game[asMark ? "toggleMark" : "enter"](this.selected, digit));
  }

  // The tools, each named as its button.

  pencil() {
    this.pencilling = !this.pencilling;
    this.draw();
  }

  erase() {
    if (!this.game.isWon) this.move(() => this.game.erase(this.selected));
  }

  undo() {
    this.move(() => (this.selected = this.game.undo() ?? this.selected));
    if (this.board.element.contains(document.activeElement)) this.select(this.selected);
  }

  clear() {
    this.move(() => this.game.clear());
    this.tell("cleared");
  }

  async check() {
    const answer = await this.ask("check");
    const count = answer?.wrong.length;
    if (count) this.tell(count === 1 ? "one_wrong" : "many_wrong", "bad", { count });
    else if (answer) this.tell("all_right", "good");
  }

  async hint() {
    const { wrong, hint } = (await this.ask("hint")) ?? {};
    if (wrong?.length) {
      this.tell("mend_first", "bad", { cell: this.words.place(wrong[0]) });
      this.select(wrong[0]);
    } else if (hint) {
      this.show(this.words.explain(hint));
      this.board.highlight(hint.steps);
      this.select(this.board.cellNamed(hint.cell));
    }
  }

  /** The server's answer, unless there is none or the reader has moved on meanwhile. */
  async ask(aid) {
    if (this.game.isWon) return null;
    const { address, formToken } = this.root.dataset;
    const entries = this.game.entries;
    let response, answer;
    try {
      response = await fetch(`${address}/${aid}`, {
        method: "POST",
        headers: { "Content-Type": "application/json", "X-Form-Token": formToken },
        body: JSON.stringify({ puzzle: this.board.puzzle, entries }),
      });
      answer = response.ok ? await response.json() : null;
    } catch {
      answer = null;
    }
    if (response?.status === 401) location.reload();
    if (`${entries}` !== `${this.game.entries}`) return null;
    if (!answer) this.tell(response?.status === 409 ? "replaced" : "unavailable", "bad");
    for (const cell of answer?.wrong ?? []) this.wrong.set(cell, entries[cell]);
    this.draw();
    return answer;
  }

  move(change) {
    change();
    keep(this.key, this.game);
    if ("practice" in this.root.dataset) {
      const { home, address } = this.root.dataset;
      keep(`practice ${home}`, this.game.isWon ? null : address);
    }
    this.judge();
    this.draw();
  }

  judge() {
    for (const [cell, digit] of this.wrong) {
      if (this.game.digitAt(cell) !== digit) this.wrong.delete(cell);
    }
    if (this.game.isWon) this.tell("won", "good", { time: clock(this.game.seconds) });
    else if (this.game.isFull) this.tell("full_but_wrong");
    else this.show([]);
  }

  tell(phrase, tone, values) {
    this.show([paragraph(this.words.say(phrase, values))], tone);
  }

  show(paragraphs, tone = "") {
    const message = this.root.querySelector(".message");
    message.className = `message ${tone}`;
    message.replaceChildren(...paragraphs);
    this.board.highlight([]);
  }

  draw() {
    const { board, game, root } = this;
    const isWon = game.isWon;
    const holding = (digit) => [...board.cells.keys()].filter((cell) => game.digitAt(cell) === digit);
    board.cells.forEach((element, cell) => {
      const [digit, marks, isWrong] = [game.digitAt(cell), game.marksAt(cell), this.wrong.has(cell)];
      board.write(cell, digit, marks);
      element.tabIndex = cell === this.selected ? 0 : -1;
      element.setAttribute("aria-label", this.words.describe(cell, digit, marks, isWrong));
      element.setAttribute("aria-selected", cell === this.selected && !isWon);
      element.setAttribute("aria-readonly", Boolean(board.clues[cell]));
      element.setAttribute("aria-invalid", isWrong);
    });
    const digit = game.digitAt(this.selected);
    board.paint("wrong", this.wrong.keys());
    board.paint("peer", isWon ? [] : board.peers[this.selected]);
    board.paint("same", digit && !isWon ? holding(digit) : []);
    root.querySelectorAll("[data-digit]").forEach((button, index) => {
      button.classList.toggle("all-placed", holding(index + 1).length >= board.size);
    });
    root.classList.toggle("won", isWon);
    root.classList.toggle("pencilling", this.pencilling);
    root.querySelector("[data-tool=pencil]").setAttribute("aria-pressed", this.pencilling);
    root.querySelector(".timer").textContent = clock(game.seconds);
  }
}

document.querySelectorAll(".game").forEach((root) => new Player(root));
