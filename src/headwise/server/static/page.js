// The form, the list of sentences, and the downloads.

import { Card } from "./card.js";
import { Choices } from "./choices.js";
import { html } from "./elements.js";
import { ask, save, savePicture } from "./requests.js";

const CARDS_AT_ONCE = 25;
const TYPING_PAUSE_MS = 350;
const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map((e) => [e.id, e]));
// Choices outlive their sentence, which may merge with the next while that is half typed.
const remembered = new Map();
let sentences = [];
let cards = [];
let typing, parsing;
// What was parsed last. To parse it again would only close the open panels.
let shown = null;

async function parse() {
  clearTimeout(typing);
  parsing?.abort();
  const { signal } = (parsing = new AbortController());
  const asked = { model: ui.model.value, text: ui.text.value, lines: ui.lines.checked };
  ui.problem.textContent = "";
  ui.sentences.ariaBusy = true;
  try {
    if (JSON.stringify(asked) !== shown) {
      const trees = await ask("page/trees", asked, signal);
      const parsed = trees.map((tree) => new Choices(asked.model, tree));
      await keepChoices(parsed);
      if (signal.aborted) return;
      [sentences, shown] = [parsed, JSON.stringify(asked)];
      showSentences();
    }
  } catch (error) {
    if (signal.aborted) return;
    report(error);
  }
  ui.sentences.ariaBusy = false;
}

// Each sentence, after a key of its model, its words and the number of its twins before it.
function keyed(list) {
  const counts = new Map();
  return list.map((sentence) => {
    const key = JSON.stringify([sentence.model, sentence.tree.words.map((word) => word.form)]);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return [key + counts.get(key), sentence];
  });
}

async function keepChoices(parsed) {
  for (const [key, { chosen }] of keyed(sentences)) {
    if (chosen.size) remembered.set(key, chosen);
    else remembered.delete(key);
  }
  for (const [key, sentence] of keyed(parsed)) {
    if (remembered.has(key)) await sentence.apply(remembered.get(key));
  }
}

function showSentences() {
  const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
  const words = sentences.reduce((sum, { tree }) => sum + tree.words.length, 0);
  ui.count.textContent = `${counted(sentences.length, "sentence")}, ${counted(words, "word")}`;
  ui.summary.hidden = !sentences.length;
  cards = [];
  ui.sentences.replaceChildren();
  showMore();
}

function showMore() {
  for (const sentence of sentences.slice(cards.length, cards.length + CARDS_AT_ONCE)) {
    const card = new Card(sentence, cards.length + 1);
    card.draw(ui.down.checked);
    cards.push(card);
    ui.sentences.append(card.element);
  }
  ui.more.hidden = cards.length === sentences.length;
}

function report(error) {
  ui.problem.textContent = error.message;
}

async function start() {
  const { models } = await ask("models");
  const ids = Object.keys(models).filter((id) => models[id].includes("tokenizer"));
  ui.model.append(...ids.map((id) => html("option", { value: id }, id)));
  ui.model.parentElement.hidden = ids.length < 2;
  await parse();
}

const conllu = () => sentences.map(({ tree }) => tree.conllu).join("");
ui.conllu.onclick = () => save("trees.conllu", conllu());
ui.svg.onclick = () => savePicture("trees.svg", conllu()).catch(report);
ui.form.onsubmit = (event) => {
  event.preventDefault();
  parse();
};
ui.model.onchange = ui.lines.onchange = parse;
ui.text.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(parse, TYPING_PAUSE_MS);
};
ui.text.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) parse();
};
ui.more.onclick = () => {
  const next = cards.length;
  showMore();
  cards[next].element.querySelector(".word").focus();
};
ui.down.checked = matchMedia("(max-width: 640px)").matches;
ui.down.onchange = () => cards.forEach((card) => card.draw(ui.down.checked));
start().catch(report);
