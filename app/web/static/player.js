// Starts what a reader's page holds. The parts are in player/, and the grid in board/.

import { fitScreen, reportHeight } from "./player/frame.js";
import { markArchive, offerPractice, offerUnfinished } from "./player/links.js";
import { Player } from "./player/player.js";

function linkToOtherGames() {
  document.querySelectorAll(".new-game").forEach(offerPractice);
  document.querySelectorAll(".unfinished").forEach(offerUnfinished);
  document.querySelectorAll(".archive").forEach(markArchive);
}

fitScreen();
linkToOtherGames();
// Back may bring this page out of the browser's memory, as it was before a game.
addEventListener("pageshow", linkToOtherGames);
document.querySelectorAll(".game").forEach((root) => new Player(root));
reportHeight();
