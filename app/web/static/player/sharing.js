// Shares a time: by the device's own menu if it has one, or else by the clipboard.

import { paragraph } from "./message.js";
import { clock } from "./words.js";

export async function share({ root, game, words, message }) {
  const text = words.say("boast", { puzzle: root.dataset.name, time: clock(game.seconds) });
  const url = new URL(root.dataset.link, location).href;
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
  message.show([paragraph(words.say(advice)), paragraph(`${text} ${url}`, "to-copy")], "good");
  message.reveal();
}
