// Tells the page around a frame, and the paper's count, that a game was begun or solved.
// Each is told once for a game, however often it is cleared and played again.

const STANDARD = "123456789ABCDEFG";

export class Plays {
  constructor(player) {
    this.player = player;
    addEventListener("online", () => {
      player.catchUp();
      this.send();
    });
  }

  /** After a move. */
  notice() {
    const { game } = this.player;
    const isNew = (event) => !game.told.includes(event);
    if (isNew("start") && game.isBegun) this.#tell("start");
    if (isNew("solve") && game.isWon) {
      const grid = game.values.map((digit) => STANDARD[digit - 1]).join("");
      this.#tell("solve", { seconds: game.seconds }, { hints: game.hints, grid });
    }
  }

  #tell(event, forBoth, forTheCount) {
    const { game, root } = this.player;
    game.told.push(event);
    if (window !== parent) parent.postMessage({ gridpress: event, ...forBoth }, "*");
    if (root.dataset.plays) game.unsent.push({ event, ...forBoth, ...forTheCount });
    this.send();
  }

  /** What cannot be sent stays in the saved game, for when the reader is online again. */
  send() {
    const { game, root } = this.player;
    if (!root.dataset.plays || !game.unsent.length) return;
    game.unsent.splice(0).forEach((play) => this.#post(play));
    this.player.save();
  }

  async #post(play) {
    const { player } = this;
    const { plays, issue } = player.root.dataset;
    try {
      const response = await fetch(plays, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ slot: JSON.parse(issue).slot, ...play }),
        credentials: "omit",
        keepalive: true,
      });
      if (response.status === 429 || response.status >= 500) throw new Error("try again later");
      if (!response.ok || play.event !== "solve") return;
      const standing = await response.json();
      player.catchUp();
      player.game.standing = standing;
    } catch {
      // Leaving the page fails the wait for an answer, though the request goes on.
      await new Promise((resolve) => setTimeout(resolve, 100));
      player.catchUp();
      player.game.unsent.push(play);
    }
    player.save();
    player.draw();
  }
}
