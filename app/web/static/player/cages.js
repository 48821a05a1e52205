// Does a killer's arithmetic: the sum of the selection, and the ways to make a cage's sum.

const MOST_SHOWN = 16;

export function describeSums({ board, game, words, selection: { cells, cursor } }) {
  const cages = board.rules.conditions.filter(({ form }) => form === "cage");
  const whole = cages.filter((cage) => cage.cells.every((cell) => cells.includes(cell)));
  const loose = cells.filter((cell) => !whole.some((cage) => cage.cells.includes(cell)));
  const parts = [...whole.map(({ total }) => total), ...loose.map((cell) => game.digitAt(cell))];
  const known = parts.reduce((sum, part) => sum + part, 0);
  const sum = [known, parts.includes(0) && "?"].filter(Boolean).join(" + ");
  const lines = cells.length > 1 ? [words.say("selected_sum", { sum })] : [];
  const cage = cages.find((each) => each.cells.includes(cursor));
  if (cage) {
    const held = cage.cells.map((cell) => game.digitAt(cell)).filter(Boolean);
    const ways = combinations(board.digits, cage.cells.length, cage.total)
      .filter((digits) => held.every((digit) => digits.includes(digit)))
      .map((digits) => digits.map((digit) => board.symbol(digit)).join("+"));
    const shown = ways.length > MOST_SHOWN ? [...ways.slice(0, MOST_SHOWN), "…"] : ways;
    lines.push(words.say("combinations", { sum: cage.total, ways: shown.join(", ") || "–" }));
  }
  return lines.join("\n");
}

/** Each set of so many of the digits, which rise, that has this sum. */
function combinations(digits, size, sum) {
  if (!size) return sum ? [] : [[]];
  return digits.flatMap((digit, at) =>
    digit * size > sum ? [] : combinations(digits.slice(at + 1), size - 1, sum - digit).map((rest) => [digit, ...rest]),
  );
}
