// Asks the server for a check or a hint, as the page does not hold the solution.

/** An answer that comes sooner needs no word that it is on its way. */
const PATIENCE_MS = 300;
const REFUSALS = { 409: "replaced", 429: "too_many" };

export class Aids {
  #isAsking = false;

  constructor(player) {
    this.player = player;
  }

  /** The server's answer, unless there is none or the reader has moved on meanwhile. */
  async ask(aid) {
    const { root, game, message } = this.player;
    if (game.isWon || this.#isAsking) return null;
    const button = root.querySelector(`[data-tool=${aid}]`);
    const entries = game.entries;
    const isCurrent = () => `${entries}` === `${this.player.game.entries}`;
    const slow = setTimeout(() => isCurrent() && this.player.tell("working"), PATIENCE_MS);
    button.setAttribute("aria-busy", (this.#isAsking = true));
    const { status, answer } = await this.#post(aid, entries);
    button.setAttribute("aria-busy", (this.#isAsking = false));
    clearTimeout(slow);
    if (status === 401) location.reload();
    if (!isCurrent()) return null;
    if (!answer) this.player.tell(REFUSALS[status] ?? "unavailable", "bad");
    else message.show([]);
    return answer;
  }

  async #post(aid, entries) {
    const { address, formToken } = this.player.root.dataset;
    try {
      const response = await fetch(`${address}/${aid}`, {
        method: "POST",
        headers: { "Content-Type": "application/json", "X-Form-Token": formToken },
        body: JSON.stringify({ puzzle: this.player.board.puzzle, entries }),
      });
      return { status: response.status, answer: response.ok ? await response.json() : null };
    } catch {
      return { answer: null };
    }
  }
}
