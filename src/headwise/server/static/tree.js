// A tree as a button for each word, with arcs drawn above them or beside them.

import { html, svg } from "./elements.js";

const DOUBTFUL_BELOW = 0.8;
// In pixels. The fonts are those of .tree in style.css.
const FORM_FONT = "17px system-ui, sans-serif";
const SMALL_FONT = "12px system-ui, sans-serif";
const LEVEL = 24;
const ROW = 42;
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/u;
const ruler = document.createElement("canvas").getContext("2d");

export function percent(chance) {
  if (chance < 0.005) return "<1%";
  return chance >= 0.995 ? ">99%" : `${Math.round(100 * chance)}%`;
}

// `chosen` has the ids of the words whose heads the user chose, and `moved` of those that followed.
export function drawTree(tree, { down, room, chosen, moved }) {
  const words = tree.words.map((word) => {
    const mine = chosen.has(word.id);
    const doubtful = !mine && word.confidence < DOUBTFUL_BELOW;
    const relation = word.deprel + (word.labelConfidence < DOUBTFUL_BELOW ? "?" : "");
    const note = mine ? " ✓" : doubtful ? ` ${percent(word.confidence)}` : "";
    const look = [mine && "chosen", doubtful && "doubtful", moved.has(word.id) && "moved"];
    return { ...word, label: relation + note, look: look.filter(Boolean).join(" ") };
  });
  const buttons = words.map((word) => wordButton(word, words[word.head - 1], down));
  const mirrored = !down && RIGHT_TO_LEFT.test(tree.text);
  const arcs = down ? drawDown(words, room) : drawAcross(words, buttons, mirrored);
  const dir = mirrored ? "rtl" : "ltr";
  arcs.setAttribute("aria-hidden", "true");
  return html(
    "div",
    { class: `tree ${down ? "down" : "across"}`, dir, role: "toolbar", "aria-label": "Words" },
    arcs,
    html("div", { class: "words" }, buttons),
  );
}

function wordButton(word, head, down) {
  const spoken = `${word.form}, ${word.label}${head ? ` of ${head.form}` : ""}`;
  return html(
    "button",
    { class: `word ${word.look}`, "data-id": word.id, "aria-label": spoken, tabindex: -1 },
    html("bdi", { class: "form" }, word.form),
    html("span", { class: "tag" }, word.upos),
    down && html("span", { class: "relation" }, word.label),
  );
}

// By word id, a level above every shorter arc that the word's arc overlaps. The root's is on top.
function levelsOf(words) {
  const length = (word) => (word.head ? Math.abs(word.head - word.id) : words.length);
  const skyline = new Array(words.length + 1).fill(0);
  const levels = [];
  for (const { id, head } of [...words].sort((a, b) => length(a) - length(b))) {
    const [start, end] = head ? [Math.min(id, head), Math.max(id, head)] : [0, skyline.length];
    levels[id] = Math.max(...skyline.slice(start, end)) + 1;
    skyline.fill(levels[id], start, end);
  }
  return [levels, skyline[0]];
}

function measure(text, font) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

// An arc from `start` up to `height` and down to `end`, on a floor at y = 0.
function arrow(word, start, end, height) {
  const bend = Math.sign(end - start) * Math.min(7, height - 1);
  const [top, shoulder] = [-height, Math.abs(bend) - height];
  const rise = `M${start} 0V${shoulder}Q${start} ${top} ${start + bend} ${top}`;
  const turn = `H${end - bend}Q${end} ${top} ${end} ${shoulder}`;
  return svg(
    "g",
    { class: `arc ${word.look}`, "data-id": word.id },
    svg("path", { class: "line", d: `${word.head ? rise + turn : `M${end} ${top}`}V-5` }),
    svg("path", { class: "tip", d: `M${end} 0l-4 -7h8z` }),
  );
}

// Each word as far left as its own width and the labels of its arcs to earlier words allow.
function spread(words, buttons, labelWidths) {
  const centres = [];
  let edge = 0;
  for (const word of words) {
    const text = Math.max(measure(word.form, FORM_FONT), measure(word.upos, SMALL_FONT));
    const width = Math.ceil(Math.max(text + 18, 40, word.head ? 0 : labelWidths[word.id]));
    const clearances = words
      .filter(({ id, head }) => head && Math.max(id, head) === word.id)
      .map(({ id, head }) => centres[Math.min(id, head)] + labelWidths[id] + 22);
    const left = Math.ceil(Math.max(edge, ...clearances.map((centre) => centre - width / 2)));
    const style = { width: `${width}px`, marginInlineStart: `${left - edge}px` };
    Object.assign(buttons[word.id - 1].style, style);
    centres[word.id] = left + width / 2;
    edge = left + width;
  }
  return [centres, edge];
}

// Near its word, so that both are in view together, and if there is room, clear of crossing arcs.
function labelCentre({ start, end, height }, size, arcs) {
  const [side, length] = [Math.sign(start - end), Math.abs(start - end)];
  const nearest = Math.min(length / 2, size / 2 + 14);
  const posts = arcs.filter((arc) => arc.height > height).flatMap((arc) => [arc.start, arc.end]);
  for (let distance = nearest; distance + size / 2 + 7 <= length; distance += 4) {
    const x = end + side * distance;
    if (posts.every((post) => Math.abs(post - x) > size / 2 + 2)) return x;
  }
  return end + side * nearest;
}

function drawAcross(words, buttons, mirrored) {
  const labelWidths = [0, ...words.map((word) => measure(word.label, SMALL_FONT) + 8)];
  const [offsets, width] = spread(words, buttons, labelWidths);
  const centres = offsets.map((offset) => (mirrored ? width - offset : offset));
  const [levels, top] = levelsOf(words);
  const arcs = words.map((word) => {
    const [end, head] = [centres[word.id], centres[word.head || word.id]];
    return { word, end, start: head - 7 * Math.sign(head - end), height: LEVEL * levels[word.id] };
  });
  const arrows = arcs.map(({ word, start, end, height }) => arrow(word, start, end, height));
  const labels = arcs.map((arc) => {
    const { word, height } = arc;
    const size = labelWidths[word.id];
    const x = labelCentre(arc, size, arcs);
    return svg(
      "g",
      { class: `label ${word.look}`, "data-id": word.id },
      svg("rect", { x: x - size / 2, y: -height - 9, width: size, height: 18, rx: 5 }),
      svg("text", { x, y: 4 - height }, word.label),
    );
  });
  const height = LEVEL * top + 12;
  return svg("svg", { width, height, viewBox: `0 ${-height} ${width} ${height}` }, arrows, labels);
}

// The same arcs, mirrored in the diagonal. Each label stands in its word's row.
function drawDown(words, room) {
  const [levels, top] = levelsOf(words);
  const step = Math.max(5, Math.min(16, (0.36 * room) / top));
  const middle = (id) => ROW * (id - 0.5);
  const arrows = words.map((word) => {
    const start = middle(word.head) + 8 * Math.sign(word.id - word.head);
    return arrow(word, start, middle(word.id), 8 + step * levels[word.id]);
  });
  const width = Math.ceil(10 + step * top);
  const turned = svg("g", { transform: `matrix(0 1 1 0 ${width} 0)` }, arrows);
  return svg("svg", { width, height: ROW * words.length }, turned);
}
