// One sentence on the page: its tree, and the panel for the word that is picked.

import { html } from "./elements.js";
import { savePicture } from "./requests.js";
import { drawTree, percent } from "./tree.js";

export class Card {
  #picked = null;
  // Whether the next word that is clicked becomes the picked word's head.
  #pointing = false;
  #down = false;
  #tree = html("div", { class: "scroller" });
  #note = html("p", { class: "note", role: "status" });
  #problem = html("p", { class: "problem", role: "alert" });
  #panel = html("div", { class: "panel", role: "group", "aria-label": "Heads" });
  #undo = html("button", { onclick: () => this.#undoAll() }, "Undo choices");
  #doubts = html("button", { class: "doubtful", onclick: () => this.#nextDoubt() }, "Next doubt");

  constructor(choices, number) {
    this.choices = choices;
    const download = () => savePicture(`tree-${number}.svg`, choices.tree.conllu);
    const onclick = () => this.#attempt(download);
    const picture = html("button", { onclick, title: "Download this tree" }, "SVG");
    this.element = html(
      "section",
      { class: "card", "aria-label": `Sentence ${number}`, onkeydown: (e) => this.#onKey(e) },
      html(
        "div",
        { class: "heading" },
        html("h2", {}, html("span", {}, `${number}`), html("bdi", {}, choices.tree.text)),
        this.#note,
        html("span", { class: "actions" }, this.#undo, this.#doubts, picture),
      ),
      this.#tree,
      html("div", { class: "footer" }, this.#problem, this.#panel),
    );
    this.#tree.onclick = ({ target }) => this.#onClick(idAt(target));
    this.#tree.onmouseover = this.#tree.onmouseout = ({ type, target }) =>
      this.#light(type === "mouseover" ? idAt(target) : null);
    this.#tree.addEventListener("focusin", ({ target }) => this.#light(idAt(target)));
    this.#tree.addEventListener("focusout", () => this.#light(null));
  }

  draw(down = this.#down) {
    this.#down = down;
    const { tree, chosen, moved } = this.choices;
    const room = document.documentElement.clientWidth;
    const drawing = drawTree(tree, { down, room, chosen, moved });
    this.#tree.replaceChildren(drawing);
    this.#tree.dir = drawing.dir;
    this.#undo.hidden = !chosen.size;
    this.#note.textContent = chosen.size
      ? `${chosen.size} chosen, ${moved.size} moved`
      : `Whole tree: ${percent(tree.confidence)}`;
    this.#show(this.#picked);
  }

  #word(id) {
    return this.#tree.querySelector(`.word[data-id="${id}"]`);
  }

  // Brings out a word's arc and its head.
  #light(id) {
    id ??= this.#picked;
    const head = this.choices.tree.words[id - 1]?.head;
    for (const part of this.#tree.querySelectorAll("[data-id]")) {
      part.classList.toggle("lit", idAt(part) === id);
      part.classList.toggle("head", idAt(part) === head);
    }
    // On top, since arcs from one head share their first stretch.
    const arc = this.#tree.querySelector(".arc.lit");
    if (arc) [...this.#tree.querySelectorAll(".arc")].at(-1).after(arc);
  }

  #show(id, pointing = false) {
    const stop = id ?? this.#picked ?? 1;
    [this.#picked, this.#pointing] = [id, pointing];
    this.#tree.classList.toggle("pointing", pointing);
    for (const word of this.#tree.querySelectorAll(".word")) {
      word.setAttribute("aria-pressed", idAt(word) === id);
      word.tabIndex = idAt(word) === stop ? 0 : -1;
    }
    this.#light(id);
    this.#doubts.hidden = Boolean(id) || !this.#tree.querySelector(".doubtful");
    this.#problem.textContent = "";
    this.#panel.replaceChildren(...(id ? this.#panelOf(this.choices.tree.words[id - 1]) : []));
  }

  #panelOf(word) {
    const facts = [word.lemma, word.upos, word.xpos, ...word.feats.split("|")]
      .filter((fact) => fact !== "_")
      .flatMap((fact) => [" · ", html("bdi", {}, fact)]);
    const title = html(
      "div",
      { class: "heading" },
      html("h3", {}, this.#pointing ? "Pick the head of " : "Head of ", html("bdi", {}, word.form)),
      html("p", { class: "note" }, facts.slice(1)),
      html("button", { class: "close", "aria-label": "Close", onclick: () => this.#close() }, "×"),
    );
    const action = (label, onclick) => html("button", { onclick }, label);
    if (this.#pointing) {
      const root = action("Make it the root", () => this.#choose(0));
      const cancel = action("Cancel", () => this.#open(word.id));
      return [title, html("div", { class: "bar" }, root, cancel)];
    }
    const candidates = [...this.choices.candidates(word.id)];
    if (!candidates.some(([head]) => head === word.head)) candidates.push([word.head]);
    const release = () => this.#change(() => this.choices.release(word.id));
    const others = this.#tree.querySelector(`.word.doubtful:not([data-id="${word.id}"])`);
    const options = html(
      "div",
      { class: "bar candidates" },
      candidates.map(([head, chance]) => this.#candidate(word, head, chance)),
      action("Another word…", () => this.#point()),
      this.choices.chosen.has(word.id) && action("Undo this choice", release),
      others && action("Next doubt", () => this.#nextDoubt()),
    );
    return [title, options];
  }

  #candidate(word, head, chance) {
    const { words } = this.choices.tree;
    const form = words[head - 1]?.form;
    const repeated = words.filter((other) => other.form === form).length > 1;
    const peek = () => this.#peek(head);
    const leave = () => this.#peek(null);
    const button = html(
      "button",
      {
        class: "candidate",
        "aria-pressed": head === word.head,
        onclick: () => this.#choose(head),
        ...{ onmouseenter: peek, onfocus: peek, onmouseleave: leave, onblur: leave },
      },
      head ? html("bdi", {}, form) : html("i", {}, "the root"),
      repeated && html("small", {}, `word ${head}`),
      html("b", {}, chance === undefined ? "" : percent(chance)),
    );
    button.style.setProperty("--chance", `${100 * (chance ?? 0)}%`);
    return button;
  }

  // Shows which word a candidate is.
  #peek(id) {
    this.#tree.querySelector(".peeked")?.classList.remove("peeked");
    this.#word(id)?.classList.add("peeked");
  }

  #open(id) {
    this.#show(id);
    this.#panel.querySelector("[aria-pressed=true]").focus({ preventScroll: true });
    this.#word(id).scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #nextDoubt() {
    const ids = [...this.#tree.querySelectorAll(".word.doubtful")].map(idAt);
    this.#open(ids.find((id) => id > this.#picked) ?? ids[0]);
  }

  #close() {
    const id = this.#picked;
    this.#show(null);
    this.#word(id).focus();
  }

  #point() {
    this.#show(this.#picked, true);
    this.#word(this.#picked).focus();
  }

  #choose(head) {
    return this.#change(() => this.choices.choose(this.#picked, head));
  }

  async #undoAll() {
    await this.#change(() => this.choices.apply(new Map()));
    if (!this.#picked) this.#word(1).focus({ preventScroll: true });
  }

  #change(work) {
    return this.#attempt(async () => {
      await work();
      this.draw();
      if (this.#picked) this.#open(this.#picked);
    });
  }

  async #attempt(work) {
    try {
      await work();
    } catch (error) {
      this.#problem.textContent = error.message;
    }
  }

  #onClick(id) {
    if (!id) return;
    if (!this.#pointing && id === this.#picked) this.#close();
    else if (!this.#pointing || id === this.#picked) this.#open(id);
    else this.#choose(id);
  }

  #onKey(event) {
    if (event.key === "Escape" && this.#picked) {
      return this.#pointing ? this.#open(this.#picked) : this.#close();
    }
    const group = event.target.closest(".words, .candidates");
    if (!group || event.altKey || event.ctrlKey || event.metaKey) return;
    const buttons = [...group.children];
    const at = buttons.indexOf(event.target);
    const right = getComputedStyle(group).direction === "rtl" ? -1 : 1;
    const steps = { ArrowRight: right, ArrowLeft: -right, ArrowDown: 1, ArrowUp: -1 };
    const step = { ...steps, Home: -at, End: buttons.length - 1 - at }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const next = buttons[at + step];
    // A tree is one stop for Tab, however many words it has.
    if (next?.matches(".word")) [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next?.focus();
  }
}

function idAt(element) {
  return Number(element.closest("[data-id]")?.dataset.id) || null;
}
