// Draws the figure of a step on a board. Its geometry comes from the server, in cell units.

const TINTS = ["covers", "area", "highlighted"];

/** Takes away the figure before. Only a board with numbers shows those of the step. */
export function drawStep(board, figure = {}) {
  const { outlines = [], framed = [], rings = [], arrows = [], marks = [], sizes, answer } = figure;
  const { lines = [], boxes = [] } = board.lineNumbers.length ? figure : {};
  for (const tint of TINTS) board.paint(tint, figure[tint] ?? []);
  board.paint("drawn", marks.map((mark) => mark.cell));
  board.paint("answered", answer ? [answer[0]] : []);
  board.lineNumbers.forEach((element, index) => element.classList.toggle("named", lines.includes(index)));
  const candidates = (arePlain) =>
    marks
      .filter(({ cell, role }) => (role === "plain") === arePlain && cell !== answer?.[0])
      .map((mark) => candidate(mark, board.symbol(mark.digit), sizes.pitch));
  board.element.querySelector(".figure-of-step").replaceChildren(
    ...outlines.map((corners) => svg("polygon", { class: "outline", points: corners.join(" ") })),
    ...(framed.length ? [svg("polygon", { class: "frame", points: framed.join(" ") })] : []),
    ...rings.map(([cx, cy]) => svg("circle", { class: "ring", cx, cy, r: sizes.ring })),
    ...candidates(true),
    ...arrows.map(arrow),
    ...candidates(false),
    ...arrows.map(({ number, middle }) => badge("order", number, middle, sizes.badge)),
    ...boxes.map(({ number, centre }) => badge("box-number", number, centre, sizes.badge)),
    ...(answer ? [digitIn(board, ...answer)] : []),
  );
}

/** The cells that must be in sight. A ring is given by its centre. */
export function cellsOf(board, { area = [], highlighted = [], rings = [], marks = [], answer = [] }) {
  const ringed = rings.map(([x, y]) => board.cellNamed(`r${Math.ceil(y)}c${Math.ceil(x)}`));
  return [...area, ...highlighted, ...ringed, ...marks.map((mark) => mark.cell), ...answer.slice(0, 1)];
}

function candidate({ cell, digit, centre, role }, symbol, pitch) {
  const size = (symbol.length > 1 ? 0.8 : 1) * pitch;
  const element = label(`candidate ${role}`, centre, svg("circle", { r: 0.56 * pitch }), symbol, size);
  const reach = 0.42 * pitch;
  if (role === "struck" || role === "gone") element.append(svg("path", { d: `M${-reach} ${reach}L${reach} ${-reach}` }));
  Object.assign(element.dataset, { cell, candidate: digit });
  return element;
}

function arrow({ shaft, head, places }) {
  return svg("g", { class: `arrow ${places ? "places" : "denies"}` }, [
    svg("polyline", { points: shaft.join(" ") }),
    svg("polygon", { points: head.join(" ") }),
  ]);
}

/** Square, so that it is not taken for a candidate. */
function badge(className, number, centre, reach) {
  const square = svg("rect", { x: -reach, y: -reach, width: 2 * reach, height: 2 * reach, rx: reach / 4 });
  return label(className, centre, square, number, 1.7 * reach);
}

function digitIn(board, cell, digit) {
  const [row, column] = board.places[cell];
  return svg("text", { class: "answer-digit", x: column + 0.5, y: row + 0.73 }, [board.symbol(digit)]);
}

function label(className, [x, y], ground, text, size) {
  return svg("g", { class: className, transform: `translate(${x} ${y})` }, [
    ground,
    svg("text", { y: 0.32 * size, "font-size": size }, [text]),
  ]);
}

function svg(name, attributes, children = []) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}
