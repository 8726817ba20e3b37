// The corrections made on the page. Each holds on to its words by their places in the text, so it
// outlasts typing around them and inside them, and twin sentences do not share it.

const NOWHERE = { start: -1, end: -1 };
// In characters. Any word has a space on either side.
const LEAST_CONTEXT = 2;

export class Corrections {
  // Oldest first. Each is an edit whose `word`, and `head` if it names one, are anchors.
  done = [];
  undone = [];

  constructor(text, stored = {}) {
    Object.assign(this, stored, { text });
  }

  // `places` has the [start, end] of each word of the sentence, in code points.
  add({ word, ...edit }, places) {
    const head = edit.field === "head" && places[edit.value - 1] && anchor(edit.value, places);
    this.done.push({ edit, word: anchor(word, places), head });
    this.undone = [];
  }

  undo() {
    this.undone.push(...this.done.splice(-1));
  }

  redo() {
    this.done.push(...this.undone.splice(-1));
  }

  // Those that fall inside a sentence, as edits with its words' ids.
  editsFor(places) {
    return this.done.flatMap(({ edit, word, head }) => {
      const [id, headId] = [idAt(word, places), head && idAt(head, places)];
      if (!id || (head && (!headId || headId === id))) return [];
      return [{ ...edit, word: id, ...(head && { value: `${headId}` }) }];
    });
  }

  // Follows a change of the text. What was typed ends at the caret, which tells twins apart.
  retype(text, caret) {
    const [old, now] = [[...this.text], [...text]];
    const longest = Math.min(old.length, now.length);
    const sameFromEnd = (n) => old.at(-1 - n) === now.at(-1 - n);
    const afterCaret = common(Math.min(longest, [...text.slice(caret)].length), sameFromEnd);
    const start = common(longest - afterCaret, (n) => old[n] === now[n]);
    const kept = common(longest - start, sameFromEnd);
    const change = { old, now, start, oldEnd: old.length - kept, end: now.length - kept };
    const passages = [old.slice(start, change.oldEnd), now.slice(start, change.end)];
    // If one passage was pasted over another, the changes may be anywhere inside them.
    const follow = passages.every((passage) => /\s/.test(passage.join(""))) ? found : moved;
    for (const { word, head } of [...this.done, ...this.undone]) {
      for (const each of [word, head].filter(Boolean)) Object.assign(each, follow(each, change));
    }
    this.text = text;
  }
}

// The words of a multiword token may share a place, so `twin` counts those before it.
function anchor(id, places) {
  const [start, end] = places[id - 1];
  return { start, end, twin: places.slice(0, id - 1).filter(([other]) => other === start).length };
}

function idAt({ start, end, twin }, places) {
  if (start >= places.at(-1)[1] || end <= places[0][0]) return null;
  const overlaps = places.map(([from, to]) => Math.min(to, end) - Math.max(from, start));
  const first = overlaps.indexOf(Math.max(...overlaps));
  if (overlaps[first] <= 0) return null;
  return 1 + (places[first + twin]?.[0] === places[first][0] ? first + twin : first);
}

function moved({ start: from, end: to }, { start, oldEnd, end }) {
  const shift = end - oldEnd;
  // A word that was deleted takes what is typed in its place.
  if (from === to && from === start && from === oldEnd) return { start, end };
  if (to <= start) return {};
  if (from >= oldEnd) return { start: from + shift, end: to + shift };
  if (from <= start && to >= oldEnd) return { end: to + shift };
  if (from < start) return { end: start };
  if (to > oldEnd) return { start: end, end: to + shift };
  return NOWHERE;
}

// The same form, where the most of what surrounded it is the same too.
function found({ start, end }, { old, now }) {
  const [form, size] = [old.slice(start, end).join(""), end - start];
  let [best, most] = [NOWHERE, LEAST_CONTEXT];
  for (let at = 0; form && at < now.length; at++) {
    if (now[at] !== old[start] || now.slice(at, at + size).join("") !== form) continue;
    const left = common(Math.min(at, start), (n) => now[at - 1 - n] === old[start - 1 - n]);
    const right = common(now.length - at - size, (n) => now[at + size + n] === old[end + n]);
    if (left + right > most) [best, most] = [{ start: at, end: at + size }, left + right];
  }
  return best;
}

function common(limit, same) {
  let count = 0;
  while (count < limit && same(count)) count++;
  return count;
}
