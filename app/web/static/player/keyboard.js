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
    const isOurs = target === document.body || target.closest(".sheet, .keypad, .tools, .answer");
    if (!isOurs || player.game.isPaused) return;
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (key.toLowerCase() !== "z" || event.altKey || event.shiftKey) return;
      player.undo();
    } else if (key in ARROWS) {
      player.step(...ARROWS[key]);
    } else if (key === "Delete" || key === "Backspace") {
      player.erase();
    } else if (key === "Escape") {
      player.close();
    } else if (key === " ") {
      if (target.closest("button")) return;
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
