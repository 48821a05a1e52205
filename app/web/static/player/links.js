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
  kind.addEventListener("change", limitLevels);
  limitLevels();
  const address = new Diary(form.dataset.home).practice;
  if (address && address !== location.pathname) {
    Object.assign(form.querySelector(".resume"), { href: address, hidden: false });
  }
}

export function offerUnfinished(link) {
  const { home, number, phrase, numbering } = link.dataset;
  const game = new Diary(home).unfinished({ number: Number(number) });
  if (!game) return;
  link.textContent = say(phrase, { issue: say(numbering, game) });
  Object.assign(link, { href: `${home}${game.date}?slot=${game.slot}`, hidden: false });
}

export function markArchive(archive) {
  const [diary, words] = [new Diary(archive.dataset.home), JSON.parse(archive.dataset.words)];
  const mark = () => {
    for (const puzzle of archive.querySelectorAll("[data-slot]")) {
      const entry = diary.entry(puzzle.dataset.date, puzzle.dataset.slot);
      const state = isSolved(entry) ? "solved" : entry ? "begun" : "";
      puzzle.dataset.state = state;
      puzzle.querySelector(".state").textContent =
        state && ` · ${say(words[state], { time: clock(entry.seconds) })}`;
    }
    const count = diary.streak(Number(archive.dataset.latest));
    const streak = { textContent: say(words.streak, { count }), hidden: !count };
    Object.assign(archive.querySelector(".streak"), streak);
  };
  mark();
  // Back may bring this page out of the browser's memory, as it was before the game.
  addEventListener("pageshow", mark);
}
