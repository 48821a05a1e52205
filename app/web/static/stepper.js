// Steps through a solve on the grid. Position 0 shows the clues, and position n the nth step.

import { Board } from "./board.js";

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

function struckOut(steps, cell) {
  const removals = steps.flatMap((step) => step.removals);
  return removals.filter((each) => board.cellNamed(each.cell) === cell).map((each) => each.digit);
}

function draw(steps, position) {
  const earlier = steps.slice(0, Math.max(0, position - 1));
  const current = steps.slice(earlier.length, position);
  const digits = [...board.clues];
  for (const { cell, digit } of steps.slice(0, position).flatMap((step) => step.placements)) {
    digits[board.cellNamed(cell)] = digit;
  }
  digits.forEach((digit, cell) => {
    const seen = [...board.peers[cell]].map((peer) => digits[peer]);
    const gone = new Set([...seen, ...struckOut(earlier, cell)]);
    const removed = struckOut(current, cell);
    const left = board.digits.filter((each) => removed.includes(each) || !gone.has(each));
    board.write(cell, digit, candidatesBox.checked ? left : removed, removed);
  });
  board.highlight(current);
  const placements = current.flatMap((step) => step.placements);
  board.paint("placed", placements.map((each) => board.cellNamed(each.cell)));
  return digits;
}

function show(steps, position) {
  slider.value = position;
  const digits = draw(steps, position);
  const isLast = position === steps.length;
  const beyond = isLast && digits.includes(0) ? " The rest is beyond the grader." : "";
  const step = steps[position - 1];
  if (step) {
    const technique = `${step.technique.replaceAll("-", " ")}, rated ${step.rating.toFixed(1)}`;
    tell(`Step ${position} of ${steps.length}: ${technique}`, step.text + beyond);
  } else {
    tell("The clues", `The solve takes ${steps.length} steps. r4c7 is row 4, column 7.${beyond}`);
  }
  back.disabled = position === 0;
  next.disabled = isLast;
}

function begin(steps) {
  const go = (position) => show(steps, position);
  const ratings = steps.map((step) => step.rating);
  slider.max = steps.length;
  slider.disabled = hardestButton.disabled = candidatesBox.disabled = false;
  for (const button of [back, next]) {
    button.addEventListener("click", () => go(slider.valueAsNumber + Number(button.dataset.by)));
  }
  hardestButton.addEventListener("click", () => go(ratings.indexOf(Math.max(...ratings)) + 1));
  root.addEventListener("input", () => go(slider.valueAsNumber));
  go(0);
}

try {
  const response = await fetch(root.dataset.steps);
  const answer = await response.json();
  if (response.ok) begin(answer);
  else tell("The solve cannot be shown", answer.detail);
} catch {
  tell("The solve cannot be shown", "The service does not answer. Load the page again.");
}
