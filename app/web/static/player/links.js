// What the pages around a game say of a reader's other games.

import { Diary, isSolved } from "./diary.js";
import { clock, say } from "./words.js";

/** The form for a new game offers only the levels of the chosen kind, and the games in hand. */
export function offerPractice(form) {
  const { kind, level } = form.elements;
  const limitLevels = () => {
    const levels = kind.selectedOptions[0].dataset.levels.split(" ");
    for (const option of level.options) option.disabled = !levels.includes(option.value);
    if (!levels.includes(level.value)) level.value = levels.at(-1);
  };
  kind.onchange = limitLevels;
  limitLevels();
  const { home, resume, unfinished } = form.dataset;
  const others = new Diary(home).practice.filter(({ address }) => address !== location.pathname);
  const links = others.map(({ address, name }) => {
    const textContent = name ? say(unfinished, { issue: name }) : resume;
    return Object.assign(document.createElement("a"), { href: address, textContent });
  });
  form.querySelector(".resume").replaceChildren(...links);
}

export function offerUnfinished(link) {
  const { home, recent, phrase, numbering } = link.dataset;
  const game = new Diary(home).unfinished(JSON.parse(recent));
  link.hidden = !game;
  if (!game) return;
  link.textContent = say(phrase, { issue: say(numbering, game) });
  link.href = `${home}${game.date}?slot=${game.slot}`;
}

export function markArchive(archive) {
  const [diary, words] = [new Diary(archive.dataset.home), JSON.parse(archive.dataset.words)];
  for (const puzzle of archive.querySelectorAll("[data-slot]")) {
    const entry = diary.entry(puzzle.dataset);
    const state = isSolved(entry) ? "solved" : entry ? "begun" : "";
    puzzle.dataset.state = state;
    puzzle.querySelector(".state").textContent =
      state && ` · ${say(words[state], { time: clock(entry.seconds) })}`;
  }
  const count = diary.streak(archive.dataset.latest, JSON.parse(archive.dataset.gaps));
  Object.assign(archive.querySelector(".streak"), { textContent: say(words.streak, { count }), hidden: !count });
}
