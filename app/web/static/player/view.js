// Shows the state of a game on the grid, the keypad and the clock.

import { clock } from "./words.js";

export function drawGame({ root, board, game, words, selected, pencilling, wrong }) {
  const { values, isWon } = game;
  const conflicts = board.rules.conflicts(values);
  const holding = (digit) => [...values.keys()].filter((cell) => values[cell] === digit);
  board.cells.forEach((element, cell) => {
    const [marks, conflict] = [game.marksAt(cell), conflicts.get(cell)];
    board.write(cell, values[cell], marks);
    set(element, {
      tabindex: cell === selected ? 0 : -1,
      "aria-label": words.describe(cell, values[cell], marks, conflict, wrong.has(cell)),
      "aria-selected": cell === selected && !isWon,
      "aria-readonly": Boolean(board.clues[cell]),
      "aria-invalid": wrong.has(cell),
    });
  });
  board.paint("wrong", wrong.keys());
  board.paint("conflict", conflicts.keys());
  board.paint("peer", isWon ? [] : board.rules.peers[selected]);
  board.paint("same", values[selected] && !isWon ? holding(values[selected]) : []);
  const ofEachDigit = values.length / board.digits.length;
  root.querySelectorAll("[data-digit]").forEach((button, index) => {
    button.classList.toggle("all-placed", holding(index + 1).length >= ofEachDigit);
    button.classList.toggle("marked", game.marksAt(selected).includes(index + 1));
  });
  root.classList.toggle("won", isWon);
  root.classList.toggle("pencilling", pencilling);
  root.querySelector("[data-tool=pencil]").setAttribute("aria-pressed", pencilling);
  root.querySelector("[data-tool=share]").hidden = !isWon;
  drawClock(root, game);
  drawPause(root, game);
  drawStanding(root.querySelector(".standing"), words, (isWon && game.standing) || {});
}

/** A reader in the slower half is told only the typical time. */
function drawStanding(element, words, { median_seconds: median, faster_than: share }) {
  const text = median ? words.say(share >= 50 ? "standing" : "typical", { share, time: clock(median) }) : "";
  element.hidden = !text;
  if (element.textContent !== text) element.textContent = text;
}

/** A pause hides the grid, so that the time stays honest. */
function drawPause(root, { isPaused }) {
  root.classList.toggle("paused", isPaused);
  root.querySelector(".cover").hidden = !isPaused;
  set(root.querySelector("[data-tool=pause]"), { "aria-pressed": isPaused });
  for (const part of root.querySelectorAll(".in-play")) part.inert = isPaused;
}

export function drawClock(root, game) {
  root.querySelector(".timer").textContent = clock(game.seconds);
}

/** Only what differs, as a screen reader may announce whatever is set. */
function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== `${value}`) element.setAttribute(name, value);
  }
}
