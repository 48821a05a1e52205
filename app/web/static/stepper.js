// Steps through a solve on the grid. Position 0 shows the clues, position n the nth step on the
// grid that it argues from, and the last position what the steps leave.

import { Board } from "./board/board.js";
import { cellsOf, drawStep } from "./board/step.js";
import { Zoom } from "./board/zoom.js";

const root = document.querySelector(".stepper");
const board = new Board(root.querySelector(".board"));
const slider = root.querySelector("[type=range]");
const candidatesBox = root.querySelector("[type=checkbox]");
const [back, next] = root.querySelectorAll("[data-by]");
const hardestButton = root.querySelector("[data-hardest]");

function tell(heading, text) {
  root.querySelector(".step h3").textContent = heading;
  root.querySelector(".step p").textContent = text;
}

/** Returns the digits that stand after the earlier steps. */
function draw(earlier, figure) {
  const values = [...board.clues];
  const struck = new Set();
  for (const { placements, removals } of earlier) {
    for (const { cell, digit } of placements) values[board.cellNamed(cell)] = digit;
    for (const { cell, digit } of removals) struck.add(`${board.cellNamed(cell)} ${digit}`);
  }
  const drawn = new Set(figure?.marks.map((mark) => mark.cell));
  values.forEach((value, cell) => {
    const isShown = candidatesBox.checked && !drawn.has(cell);
    const candidates = isShown ? board.rules.candidates(values, cell) : [];
    board.write(cell, value, candidates.filter((digit) => !struck.has(`${cell} ${digit}`)));
  });
  drawStep(board, figure);
  return values;
}

function show(steps, position) {
  slider.value = position;
  const step = steps[position - 1];
  const values = draw(steps.slice(0, Math.max(0, position - 1)), step?.figure);
  if (step) {
    tell(`Step ${position} of ${steps.length}: ${step.name}, rated ${step.rating.toFixed(1)}`, step.text);
  } else if (position === 0) {
    tell("The clues", `The solve takes ${steps.length} steps. r4c7 is row 4, column 7.`);
  } else if (values.includes(0)) {
    tell("As far as it goes", "The rest is beyond the grader.");
  } else {
    tell("The solution", "Every cell is filled.");
  }
  back.disabled = position === 0;
  next.disabled = position > steps.length;
}

function begin(steps) {
  const zoom = new Zoom(board, root);
  const go = (position) => {
    show(steps, position);
    zoom.closeIn(cellsOf(board, steps[position - 1]?.figure ?? {}));
  };
  // In the address, so that a reload keeps the step and a link can point to it.
  const note = () => history.replaceState(null, "", `#step-${slider.value}`);
  const noted = () => Math.min(Number(location.hash.match(/^#step-(\d+)$/)?.[1] ?? 0), steps.length + 1);
  const jump = (position) => {
    go(position);
    note();
    root.querySelector(".step").scrollIntoView({ block: "nearest" });
  };
  const ratings = steps.map((step) => step.rating);
  slider.max = steps.length + 1;
  slider.disabled = hardestButton.disabled = candidatesBox.disabled = false;
  for (const button of [back, next]) {
    button.addEventListener("click", () => jump(slider.valueAsNumber + Number(button.dataset.by)));
  }
  hardestButton.addEventListener("click", () => jump(ratings.indexOf(Math.max(...ratings)) + 1));
  root.addEventListener("input", () => go(slider.valueAsNumber));
  slider.addEventListener("change", () => jump(slider.valueAsNumber));
  addEventListener("hashchange", () => go(noted()));
  go(noted());
}

try {
  const response = await fetch(root.dataset.steps);
  const answer = await response.json();
  if (response.ok) begin(answer);
  else tell("The solve cannot be shown", answer.detail);
} catch {
  tell("The solve cannot be shown", "The service does not answer. Load the page again.");
}
