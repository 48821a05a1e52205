// What the pages around a game say of a reader's other games.

import { Diary, isSolved } from "./diary.js";
import { clock, say } from "./words.js";

/** The form for a new game offers only the levels of the chosen kind, and the last game in hand. */
export function offerPractice(form) {
  const { kind, level } = form.elements;
  const limitLevels = () => {
    const levels = kind.selectedOptions[0].dataset.levels.split(" ");
    for (const option of level.options) option.disabled = !levels.includes(option.value);
    if (!levels.includes(level.value)) level.value = levels.at(-1);
  };
  kind.onchange = limitLevels;
  limitLevels();
  const address = new Diary(form.dataset.home).practice;
  const link = form.querySelector(".resume");
  link.hidden = !address || address === location.pathname;
  if (address) link.href = address;
}

export function offerUnfinished(link) {
  const { home, number, phrase, numbering } = link.dataset;
  const game = new Diary(home).unfinished(Number(number));
  link.hidden = !game;
  if (!game) return;
  link.textContent = say(phrase, { issue: say(numbering, game) });
  link.href = `${home}${game.date}?slot=${game.slot}`;
}

export function markArchive(archive) {
  const [diary, words] = [new Diary(archive.dataset.home), JSON.parse(archive.dataset.words)];
  for (const puzzle of archive.querySelectorAll("[data-slot]")) {
    const entry = diary.entry(puzzle.dataset.date, puzzle.dataset.slot);
    const state = isSolved(entry) ? "solved" : entry ? "begun" : "";
    puzzle.dataset.state = state;
    puzzle.querySelector(".state").textContent =
      state && ` · ${say(words[state], { time: clock(entry.seconds) })}`;
  }
  const count = diary.streak(Number(archive.dataset.latest));
  Object.assign(archive.querySelector(".streak"), { textContent: say(words.streak, { count }), hidden: !count });
}
