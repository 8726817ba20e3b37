// The page of `edit`: one sentence of the file, beside the queue.

import { Card } from "./card.js";
import { classes, counted, elementsById, html } from "./elements.js";
import { keyButton, keyOf, pressButton } from "./keys.js";
import { Outbox, Shelf } from "./outbox.js";
import { showQueue } from "./queue.js";
import { ask, save } from "./requests.js";
import { wordTools } from "./word-tools.js";

const POLL_MS = 1000;
const LAYOUTS = ["across", "details", "down"];
// After any other request, the words on the screen may not be the ones in the file.
const IN_PLACE = ["set", "accept", "release", "parse", "uncheck"];
const ui = elementsById();
const address = new URLSearchParams(location.hash.slice(1));
let filter = { pattern: "", show: "unchecked", order: "doubt" };
for (const name in filter) ui[name].value = filter[name] = address.get(name) ?? filter[name];
let layout = localStorage.getItem("headwise-layout") ?? LAYOUTS[0];
// What the server said last.
let state = null;
let shelf, polling;

const card = new Card(ui.card, {
  send: change,
  extras: (word) => wordTools(card, word),
  onPick: showText,
});
const outbox = new Outbox({ send, onRefusal, onChange: showSaving });

function change(edit, step = 0) {
  if (!state || outbox.hasConflict) return;
  const unsettled = outbox.requests.some(({ edit }) => !IN_PLACE.includes(edit?.action));
  if (unsettled && !["undo", "redo"].includes(edit.action)) {
    return say("That was not done, since the step before it is still under way.");
  }
  outbox.add({ edit, index: state.index, step });
}

function go(request) {
  if (!outbox.failure) outbox.add(request);
}

async function send({ edit, index = state?.index ?? null, step = 0, newFilter, toDoubt }) {
  const asked = { place: { index, step, ...(newFilter ?? filter) } };
  const answer = await (edit
    ? ask("edit", { ...asked, edit, revision: state.revision })
    : ask("state", asked));
  const old = state;
  [state, filter] = [answer, newFilter ?? filter];
  const moved = old?.index !== state.index;
  const changedElsewhere = old && !edit && old.revision !== state.revision;
  say(
    state.notice ||
      (changedElsewhere ? "The file was changed elsewhere. This is how it is now." : ""),
  );
  ui.refusal.textContent = "";
  show();
  if (moved || changedElsewhere || newFilter) {
    card.select(card.doubts[0] ?? 1);
    ui.items.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
    if (toDoubt) sayDoubt();
  }
  if (!old) resume();
}

// Changes that an earlier tab could not save.
function resume() {
  shelf = new Shelf(state.path);
  const { revision, changes } = shelf.take() ?? {};
  if (revision === state.revision) changes.forEach((request) => outbox.add(request));
  else if (changes) {
    const what = `${counted(changes.length, "change")} to sentence ${changes[0].index + 1}`;
    say(`${what} may not have been saved, and the file has changed since. Please look.`);
  }
}

function onRefusal({ message, status }, { edit, newFilter }) {
  if (newFilter && status === 400) ui.refusal.textContent = message;
  else say(edit ? `Not changed: ${message}.` : message, true);
}

function say(text, isProblem = false) {
  ui.message.textContent = text;
  ui.message.className = isProblem ? "problem" : "notice";
}

function showSaving() {
  const { changes, failure, hasConflict, requests } = outbox;
  shelf?.keep(state.revision, changes);
  ui.card.ariaBusy = requests.length > 0 && !failure;
  ui.saved.textContent = failure ? "Not saved" : changes.length ? "Saving…" : state ? "Saved" : "";
  ui.saved.className = failure ? "unsaved" : "";
  ui.trouble.hidden = !failure;
  const reason = failure
    ? `Not saved (${counted(changes.length, "change")}): ${failure.message}`
    : "";
  if (ui.reason.textContent !== reason) ui.reason.textContent = reason;
  ui.retry.hidden = hasConflict;
  ui.discard.textContent = hasConflict ? "Load the file as it is now" : "Discard";
}

function show() {
  const { sentence, index, name } = state;
  document.title = `${name}: headwise edit`;
  history.replaceState(null, "", `#${new URLSearchParams({ sentence: index + 1, ...filter })}`);
  ui.name.textContent = name;
  ui.model.textContent = state.model ? `Model: ${state.model}` : "No model";
  ui.where.replaceChildren(
    `Sentence ${index + 1}`,
    html("b", { class: "badge" }, sentence.checked && "✓ Checked"),
    html(
      "bdi",
      { class: "note" },
      [sentence.id !== `${index + 1}` && sentence.id, `line ${state.line}`, sentence.aside]
        .filter(Boolean)
        .join(" · "),
    ),
  );
  [ui.before.textContent, ui.after.textContent] = state.context;
  ui.text.textContent = sentence.text;
  [undo.disabled, redo.disabled] = [!state.canUndo, !state.canRedo];
  uncheck.hidden = !sentence.checked;
  reparse.hidden = sentence.checked || !state.model;
  card.known = state.known;
  card.show(sentence, layout);
  if (document.activeElement.matches("body, :disabled, [hidden]")) card.select(card.picked ?? 1);
  watchQueue(state);
}

// A long tree does not fit the screen, so the text shows where the picked word and its head are.
function showText({ sentence, word }) {
  if (!word) return;
  const tokens = sentence.tokens.map(({ first, last, form, space }) => {
    const has = (id) => first <= id && id <= last;
    const look = classes(has(word.id) && "picked", has(word.head) && "head");
    return [html("span", { class: look, onclick: () => card.point(first) }, form), space];
  });
  ui.text.replaceChildren(...tokens.flat());
  ui.text.querySelector(".picked").scrollIntoView({ block: "nearest" });
}

// The server ranks the file in the background.
function watchQueue(latest) {
  showQueue(ui, latest, (index) => go({ index }));
  clearTimeout(polling);
  if (!latest.queue.unranked) return;
  polling = setTimeout(async () => {
    const asked = state;
    const answer = await ask("state", { place: { index: asked.index, ...filter } }).catch(
      () => null,
    );
    if (state !== asked || answer?.revision !== asked.revision) return;
    card.known = answer.known;
    watchQueue(answer);
  }, POLL_MS);
}

function nextDoubt() {
  const next = card.doubts.find((id) => id > card.picked);
  if (!next) return go({ step: 1, toDoubt: true });
  card.select(next);
  sayDoubt();
}

function sayDoubt() {
  const { doubts, picked } = card;
  say(
    doubts.length
      ? `Doubt ${doubts.indexOf(picked) + 1} of ${doubts.length} in this sentence.`
      : "No doubt in this sentence.",
  );
}

function nextLayout() {
  layout = LAYOUTS[(LAYOUTS.indexOf(layout) + 1) % LAYOUTS.length];
  localStorage.setItem("headwise-layout", layout);
  card.show(state.sentence, layout);
  card.select(card.picked);
}

function openSource() {
  ui.lines.value = state.sentence.conllu.trimEnd();
  ui.source.showModal();
  ui.lines.setSelectionRange(0, 0);
}

async function saveChecked() {
  try {
    save(`checked-${state.name.replace(/\.(gz|xz|bz2)$/i, "")}`, (await ask("checked")).conllu);
  } catch (error) {
    say(error.message, true);
  }
}

function applyFilter(event) {
  event.preventDefault();
  const newFilter = {
    pattern: ui.pattern.value.trim(),
    show: ui.show.value,
    order: ui.order.value,
  };
  go({ index: null, newFilter });
}

const doing = (action, step) => () => change({ action }, step);
const undo = keyButton("Undo", "Ctrl+z", doing("undo"));
const redo = keyButton("Redo", "Ctrl+Shift+z", doing("redo"));
const uncheck = keyButton("Uncheck", "Shift+c", doing("uncheck"));
const reparse = keyButton("Re-parse", "Shift+r", doing("parse"), {
  title: "All but your corrections",
});
ui.tools.append(
  ...[undo, redo, keyButton("View", "v", nextLayout)],
  keyButton("Queue", "q", () => document.body.classList.toggle("wide")),
  html("button", { onclick: saveChecked }, "Download checked"),
  keyButton("Keys", "?", () => ui.help.showModal()),
);
ui.actions.append(
  ...[keyButton("Source", "o", openSource), reparse, uncheck],
  keyButton("Next doubt", "d", nextDoubt),
  keyButton("Back", "p", () => go({ step: -1 })),
  keyButton("Next", "n", () => go({ step: 1 })),
  keyButton("Check", "c", doing("check", 1), { class: "primary", title: "And go to the next" }),
);
document.addEventListener("keydown", (event) => {
  if (!state || document.querySelector("dialog[open]")) return;
  // A key that is held down must not check sentences that nobody has seen.
  if (event.repeat && keyOf(event) === "c") return;
  if (keyOf(event) === "/") {
    event.preventDefault();
    document.body.classList.remove("wide");
    ui.pattern.select();
    return ui.pattern.focus();
  }
  card.onKey(event);
  for (const bar of [ui.tools, ui.actions]) pressButton(event, bar);
});
ui.search.onsubmit = ui.show.onchange = ui.order.onchange = applyFilter;
ui.pattern.onkeydown = (event) => {
  if (event.key !== "Escape") return;
  event.preventDefault();
  card.select(card.picked);
};
ui.retry.onclick = () => outbox.flush();
ui.discard.onclick = () => go({}, outbox.discard());
ui.cancel.onclick = () => ui.source.close();
ui.sourceForm.onsubmit = (event) => {
  event.preventDefault();
  ui.source.close();
  change({ action: "source", value: ui.lines.value });
};
ui.lines.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) ui.sourceForm.requestSubmit();
  else if (event.key === "Tab" && !event.shiftKey) document.execCommand("insertText", false, "\t");
  else return;
  event.preventDefault();
  event.stopPropagation();
};
go({ index: address.has("sentence") ? address.get("sentence") - 1 : null });
