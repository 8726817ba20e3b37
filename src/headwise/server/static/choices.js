// A sentence's tree, and the heads that the user has chosen in it.

import { ask } from "./requests.js";

export class Choices {
  // By word id: the head chosen, and the candidates as they stood before any was chosen.
  chosen = new Map();
  #turn = 0;

  constructor(model, tree) {
    this.model = model;
    this.first = this.tree = tree;
  }

  candidates(id) {
    return (this.chosen.get(id) ?? this.tree.words[id - 1]).candidates;
  }

  // The words whose heads changed to make room for the choices.
  get moved() {
    const changed = this.tree.words.filter(({ head }, i) => head !== this.first.words[i].head);
    return new Set(changed.map(({ id }) => id).filter((id) => !this.chosen.has(id)));
  }

  // The newest choice wins over one that would make a second root or a cycle with it.
  choose(id, head) {
    const chosen = new Map([...this.chosen].filter(([, other]) => head || other.head));
    for (let above = head; chosen.has(above); above = chosen.get(above)?.head) {
      if (chosen.get(above).head === id) chosen.delete(above);
    }
    return this.apply(chosen.set(id, { head, candidates: this.candidates(id) }));
  }

  release(id) {
    return this.apply(new Map([...this.chosen].filter(([other]) => other !== id)));
  }

  async apply(chosen) {
    const turn = ++this.#turn;
    const heads = Object.fromEntries([...chosen].map(([id, { head }]) => [id, head]));
    const asked = { model: this.model, conllu: this.first.conllu, heads };
    const tree = chosen.size ? await ask("page/choose", asked) : this.first;
    // Answers can overtake one another.
    if (turn === this.#turn) Object.assign(this, { chosen, tree });
  }
}
