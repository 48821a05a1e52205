// The player's answer to the reader, below the tools.

import { reveal } from "./frame.js";

export class Message {
  constructor(root, words, steady) {
    Object.assign(this, { words, steady });
    this.box = root.querySelector(".answer");
    this.grid = root.querySelector(".covered");
    this.element = root.querySelector(".message");
    this.voice = root.querySelector(".voice");
  }

  /** The tone is `good`, `bad` or none. */
  tell(phrase, tone, values) {
    this.show([paragraph(this.words.say(phrase, values))], tone);
  }

  show(paragraphs, tone = "") {
    this.box.className = `answer in-play ${tone}`;
    this.element.replaceChildren(...paragraphs);
  }

  /** On a small screen it may be below the fold. It speaks of the grid, which should show too. */
  reveal() {
    this.steady.holdAll();
    reveal(this.grid, this.box);
  }

  /** To a screen reader alone, for what others see on the grid. */
  speak(text) {
    this.voice.textContent = text;
  }
}

export function paragraph(text, className = "") {
  return Object.assign(document.createElement("p"), { textContent: text, className });
}
