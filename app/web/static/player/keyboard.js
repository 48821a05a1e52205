// Turns a reader's keys into what the player does.

import { Typing } from "./typing.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export class Keyboard {
  constructor(player) {
    this.player = player;
    this.typing = new Typing(player.board.symbols);
    document.addEventListener("keydown", (event) => this.press(event));
    player.root.addEventListener("click", () => this.typing.interrupt());
  }

  press(event) {
    const { player } = this;
    const { key, target } = event;
    const isOurs = target === document.body || target.closest(".sheet, .keypad, .tools, .answer, .more-tools");
    if (!isOurs || player.game.isPaused) return;
    if (event.ctrlKey || event.metaKey || event.altKey) {
      const letter = key.toLowerCase();
      if (!["y", "z"].includes(letter) || event.altKey) return;
      player[letter === "y" || event.shiftKey ? "redo" : "undo"]();
    } else if (key in ARROWS) {
      player.step(...ARROWS[key], event.shiftKey);
    } else if (key === "Delete" || key === "Backspace") {
      player.erase();
    } else if (key === "Escape") {
      player.close();
      player.point(player.selection.cursor);
    } else if (key === "Enter" && target.closest(".cell")) {
      player.writeArmed();
    } else if (key === " ") {
      if (target.closest("button, input, summary")) return;
      player.pencil();
    } else if ([...key].length > 1 || !this.type(event)) {
      return;
    }
    if (key.length > 1) this.typing.interrupt();
    player.timer.touch();
    event.preventDefault();
  }

  type({ key, timeStamp }) {
    const { player } = this;
    const typed = this.typing.read(key, timeStamp);
    if (typed?.amends && this.lastKeyMoved && !player.game.isWon) player.game.undo();
    const lastMove = player.game.history.at(-1);
    if (typed?.digit) player.write(typed.digit);
    else if (typed?.digit === 0) player.erase();
    this.lastKeyMoved = player.game.history.at(-1) !== lastMove;
    return typed;
  }
}
