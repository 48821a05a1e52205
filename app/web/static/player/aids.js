// Asks the server for a check or a hint, as the page does not hold the solution.

/** An answer that comes sooner needs no word that it is on its way. */
const PATIENCE_MS = 300;
const GIVE_UP_MS = 15_000;
const REFUSALS = { 409: "replaced", 429: "too_many" };

export class Aids {
  /** The request that is on its way, if any. */
  #open = null;

  constructor(player) {
    this.player = player;
  }

  /** The server's answer, unless there is none or the reader has moved on meanwhile. */
  async ask(aid) {
    const { game, message } = this.player;
    const entries = game.entries;
    const question = `${aid} ${entries}`;
    if (game.isWon || this.#open?.question === question) return null;
    this.#open?.controller.abort();
    const request = { aid, question, controller: new AbortController() };
    const isCurrent = () => this.#open === request && `${entries}` === `${this.player.game.entries}`;
    const timers = [
      setTimeout(() => isCurrent() && this.player.tell("working"), PATIENCE_MS),
      setTimeout(() => request.controller.abort(), GIVE_UP_MS),
    ];
    this.#waitFor(request);
    const { status, answer } = await this.#post(aid, entries, request.controller.signal);
    const isWanted = isCurrent();
    timers.forEach(clearTimeout);
    if (this.#open === request) this.#waitFor(null);
    if (status === 401) location.reload();
    if (!isWanted) return null;
    if (!answer) this.player.tell(REFUSALS[status] ?? "unavailable", "bad");
    else message.show([]);
    return answer;
  }

  #waitFor(request) {
    this.#open = request;
    for (const button of this.player.root.querySelectorAll("[data-tool=check], [data-tool=hint]")) {
      button.setAttribute("aria-busy", button.dataset.tool === request?.aid);
    }
  }

  async #post(aid, entries, signal) {
    const { address, formToken } = this.player.root.dataset;
    try {
      const response = await fetch(`${address}/${aid}`, {
        method: "POST",
        headers: { "Content-Type": "application/json", "X-Form-Token": formToken },
        body: JSON.stringify({ puzzle: this.player.board.puzzle, entries }),
        signal,
      });
      return { status: response.status, answer: response.ok ? await response.json() : null };
    } catch {
      return { answer: null };
    }
  }
}
