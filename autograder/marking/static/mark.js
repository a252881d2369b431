// A mark as it is typed (a change), and how two people's changes to one answer are combined.

import { plain } from "./common.js";

export function changeOf(card) {
  const { items, comment, lines, confirmed } = card;
  const score = items.length && !card.adjust ? "" : plain(card.score);
  return { items, score, extra: plain(card.extra), comment, lines, confirmed };
}

// A text box changes line endings, and the order of ticks means nothing.
const tidy = (text) => text.replace(/\r\n?/g, "\n").trim();
const scoring = ({ items, score }) => `${items.toSorted()} ${score}`;
const parts = (change) => [
  scoring(change),
  change.extra,
  tidy(change.comment),
  change.lines.map(([line, text]) => [line, tidy(text)]),
  change.confirmed,
];
export const same = (a, b) => JSON.stringify(parts(a)) === JSON.stringify(parts(b));

// A refused save, made again on the mark that is there now. Whatever its marker did not touch stays
// as the other marker left it. With `both`, so does a comment that both of them wrote.
export function merged({ change, base = change, theirs, known, text, score }, both = false) {
  const now = changeOf(theirs);
  const comment = (mine = "", before = "", other = "") => {
    if (tidy(mine) === tidy(before)) return other;
    return both && ![before, mine].includes(other) ? `${other}\n\n${mine}`.trim() : mine;
  };
  const result = { ...now, confirmed: change.confirmed, comment: comment(change.comment, base.comment, now.comment) };
  if (change.extra !== base.extra) result.extra = change.extra;
  if (scoring(change) !== scoring(base)) {
    result.items = change.items.filter((id) => known.includes(id));
    result.score = result.items.length < change.items.length ? plain(score) : change.score;
  }
  const [mine, before, other] = [change, base, now].map(({ lines }) => new Map(lines));
  for (const line of new Set([...mine.keys(), ...before.keys()])) {
    if (text === theirs.text) {
      other.set(line, comment(mine.get(line), before.get(line), other.get(line)));
    } else if (mine.has(line) && mine.get(line) !== before.get(line)) {
      // The code is not what it was, so the line's number means nothing.
      result.comment = `${result.comment}\n\nOn \`${text.split("\n")[line - 1].trim()}\`: ${mine.get(line)}`.trim();
    }
  }
  return { ...result, lines: listed(other) };
}

// From a Map of comments by line.
export const listed = (lines) =>
  [...lines].map(([line, text]) => [line, text.trim()]).filter(([, text]) => text).sort(([a], [b]) => a - b);
