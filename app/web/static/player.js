// Starts what a reader's page holds. The parts are in player/, and the grid in board/.

import { reportHeight } from "./player/frame.js";
import { markArchive, offerPractice, offerUnfinished } from "./player/links.js";
import { Player } from "./player/player.js";

document.querySelectorAll(".new-game").forEach(offerPractice);
document.querySelectorAll(".unfinished").forEach(offerUnfinished);
document.querySelectorAll(".archive").forEach(markArchive);
document.querySelectorAll(".game").forEach((root) => new Player(root));
reportHeight();
