// Carries a game to another device. It is all in the link's fragment, which no server is sent.

import { share } from "./sharing.js";

const FRAGMENT = /^#game=(\w+)~(\d{1,7})~(\d{1,7})~([0-2])~([\w.-]+)$/;
const EVENTS = ["start", "solve"];

export function carry(player) {
  const { root, board, game } = player;
  const squares = game.squares.map((square) => square.map((number) => number.toString(36)).join(".")).join("-");
  const parts = [digestOf(board.puzzle), game.seconds, game.hints, game.told.length, squares];
  share(player, root.dataset.name, `#game=${parts.join("~")}`);
}

/** Takes up the game in the page's address, if there is one. A reload does not do so again. */
export function arrive(player) {
  if (!location.hash.startsWith("#game=")) return;
  const [, digest, seconds, hints, events, text = ""] = location.hash.match(FRAGMENT) ?? [];
  const squares = text.split("-").map((square) => square.split(".").map((number) => parseInt(number, 36)));
  history.replaceState(null, "", location.pathname + location.search);
  if (digest !== digestOf(player.board.puzzle) || !player.game.fits(squares)) return player.tell("not_carried", "bad");
  const told = EVENTS.slice(0, events);
  player.move(() => player.game.adopt({ squares, seconds: Number(seconds), hints: Number(hints), told }));
}

/** Enough to tell that a puzzle has been swapped since. */
function digestOf(text) {
  return [...text].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 999_999_937, 0).toString(36);
}
