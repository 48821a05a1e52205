// Starts what a reader's page holds. The parts are in player/, and the grid in board/.

import { fitScreen, reportHeight } from "./player/frame.js";
import { markArchive, offerPractice, offerUnfinished } from "./player/links.js";
import { Player } from "./player/player.js";
import { canKeep, joinKeeper } from "./player/storage.js";

function linkToOtherGames() {
  document.querySelectorAll(".new-game").forEach(offerPractice);
  document.querySelectorAll(".unfinished").forEach(offerUnfinished);
  document.querySelectorAll(".archive").forEach(markArchive);
}

function sayIfNotKept() {
  for (const notice of document.querySelectorAll(".not-kept")) notice.hidden = canKeep() || window === top;
}

fitScreen();
sayIfNotKept();
linkToOtherGames();
// Back may bring this page out of the browser's memory, as it was before a game.
addEventListener("pageshow", linkToOtherGames);
document.querySelectorAll(".game").forEach((root) => new Player(root));
joinKeeper(() => {
  sayIfNotKept();
  linkToOtherGames();
});
reportHeight();
