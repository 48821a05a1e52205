// Shows the state of a game on the grid, the keypad and the clock.

import { describeSums } from "./cages.js";
import { NOTES } from "./game.js";
import { clock } from "./words.js";

export function drawGame(player) {
  const { root, game, words, settings } = player;
  drawGrid(player);
  drawKeys(player);
  root.classList.toggle("won", game.isWon);
  root.classList.toggle("no-clock", !settings.clock);
  root.querySelector("[data-tool=share]").hidden = !game.isWon;
  const sums = root.querySelector(".sums");
  if (sums && settings.open) write(sums, describeSums(player));
  drawClock(root, game);
  drawPause(root, game);
  drawStanding(root.querySelector(".standing"), words, (game.isWon && game.standing) || {});
}

function drawGrid({ board, game, words, selection, settings, armed, wrong }) {
  const { values, isWon } = game;
  const conflicts = settings.mistakes ? board.rules.conflicts(values) : new Map();
  const spell = (marks) => marks.map((mark) => board.symbol(mark)).join(board.digits.length > 9 ? " " : "") || null;
  board.cells.forEach((element, cell) => {
    const [corner, centre, [colour]] = Object.values(NOTES).map((sort) => game.marksAt(cell, sort));
    // Centre marks take the middle of the cell, so the others then close up in its corner.
    board.write(cell, values[cell], centre.length ? [] : corner);
    set(element, {
      tabindex: cell === selection.cursor ? 0 : -1,
      "data-centre": spell(centre),
      "data-corner": centre.length ? spell(corner) : null,
      "data-colour": colour ?? null,
      "aria-label": words.describe(cell, values[cell], { corner, centre, colour }, conflicts.get(cell), wrong.has(cell)),
      "aria-selected": selection.cells.includes(cell) && !isWon,
      "aria-readonly": Boolean(board.clues[cell]),
      "aria-invalid": wrong.has(cell),
    });
  });
  const highlights = settings.highlight && !isWon && selection.cells.length === 1;
  const digit = highlights && (armed || values[selection.cursor]);
  board.paint("wrong", wrong.keys());
  board.paint("conflict", conflicts.keys());
  board.paint("peer", highlights ? board.rules.peers[selection.cursor] : []);
  board.paint("same", digit ? [...values.keys()].filter((cell) => values[cell] === digit) : []);
}

function drawKeys({ root, board, game, words, selection, settings, pen, armed }) {
  const { values } = game;
  const marks = game.marksAt(selection.cursor, NOTES[pen]);
  root.querySelectorAll("[data-digit]").forEach((button, index) => {
    const digit = index + 1;
    const count = Math.max(0, values.length / board.digits.length - values.filter((each) => each === digit).length);
    button.classList.toggle("all-placed", !count);
    button.classList.toggle("marked", marks.includes(digit));
    set(button, {
      "aria-pressed": settings.digit_first ? digit === armed : null,
      "data-left": settings.counts ? count : null,
      "aria-description": settings.counts ? words.say("left", { count }) : null,
    });
  });
  const pressed = { pencil: pen === "corner", centre: pen === "centre", several: selection.isAdding };
  for (const [tool, isOn] of Object.entries(pressed)) set(root.querySelector(`[data-tool=${tool}]`), { "aria-pressed": isOn });
  root.classList.toggle("pencilling", Boolean(pen));
  root.classList.toggle("adding", selection.isAdding);
  root.classList.toggle("armed", Boolean(armed));
}

/** A reader in the slower half is told only the typical time. */
function drawStanding(element, words, { median_seconds: median, faster_than: share }) {
  const text = median ? words.say(share >= 50 ? "standing" : "typical", { share, time: clock(median) }) : "";
  element.hidden = !text;
  write(element, text);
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

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Only what differs, as a screen reader may announce whatever is set. Null takes an attribute away. */
function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null) element.removeAttribute(name);
    else if (element.getAttribute(name) !== `${value}`) element.setAttribute(name, value);
  }
}
