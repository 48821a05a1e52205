// Shares a link: by the device's own menu if it has one, or else by the clipboard.

import { paragraph } from "./message.js";
import { clock } from "./words.js";

export function shareTime(player) {
  const { root, game, words } = player;
  const text = words.say("boast", { puzzle: root.dataset.name, time: clock(game.seconds) });
  share(player, text);
}

export async function share(player, text, fragment = "") {
  const { root, words, message } = player;
  const url = new URL(root.dataset.link + fragment, location).href;
  try {
    return await navigator.share({ text, url });
  } catch (error) {
    if (error.name === "AbortError") return;
  }
  // A page around the frame may allow neither, so the text is shown too.
  let advice = "copied";
  try {
    await navigator.clipboard.writeText(`${text} ${url}`);
  } catch {
    advice = "copy_this";
  }
  player.close();
  message.show([paragraph(words.say(advice)), paragraph(`${text} ${url}`, "to-copy")], "good");
  message.reveal();
}
