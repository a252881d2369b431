// The panel for a save that was refused: both marks in full, and the choice between them.

import { $, count, fill, link, make, titled } from "./common.js";
import { changeOf, merged, same } from "./mark.js";
import { add, drop, outbox, send } from "./outbox.js";
import { markOf } from "./views.js";

// Identical answers that were marked together, and met the same mark, are one decision.
const alike = (a, b) =>
  a === b ||
  (a.theirs && b.theirs && a.theirs.stack === b.theirs.stack && a.theirs.version === b.theirs.version &&
    same(merged(a), merged(b)));

function side(title, text, mark, { comment, lines = [] }) {
  return make(
    "div",
    make("h3", title),
    make("p", make("b", mark)),
    comment && make("p.typed", comment),
    lines.map(([line, said]) => make("p.typed", `Line ${line}: ${said}`)),
    make("pre", text || "Left blank."),
  );
}

// `settled` is told of each save that has been decided.
export function draw(settled) {
  const [panel, all] = [$("#refused"), outbox.refused];
  const state = all.map((save) => save.key).join();
  if (panel.dataset.state === state) return;
  [panel.dataset.state, panel.hidden] = [state, !all.length];
  if (!all.length) return;
  const [save] = all;
  const [{ theirs }, group] = [save, all.filter((other) => alike(save, other))];
  const choice = (words, change) => {
    const onclick = () => {
      for (const each of group) {
        drop(each);
        if (change) add(again(each, change(each)));
        settled(each);
      }
      send();
      (outbox.refused.length ? $("#refused button") : $("main:not([hidden])"))?.focus();
    };
    return make("button", { onclick }, words);
  };
  const superseded = theirs?.marker === save.marker && Date.parse(theirs.at) > save.made;
  const usable = theirs && !superseded;
  const who = theirs ?? save;
  const others = group.length > 1 && ` and ${count(group.length - 1, "identical answer")}`;
  fill(
    panel,
    make(
      "p",
      make("kbd", "x"),
      make("b", ` Not saved: your mark for ${titled(save.question)}, of `, make("a", link("answers", who.student, save.question), make("bdi", who.who)), others, ". "),
      superseded ? "You have marked it again since, and that mark stands." : save.refused,
      all.length > group.length && ` (${all.length - group.length} more after this.)`,
    ),
    make(
      "div.sides",
      side("Yours", save.text, markOf(save), save.change),
      theirs && side("There now", theirs.text, markOf(theirs), theirs),
    ),
    make(
      "p.buttons",
      choice("Keep what is there"),
      usable && choice("Use mine", merged),
      usable && !same(merged(save), merged(save, true)) && choice("Use mine, and keep both comments", (each) => merged(each, true)),
      usable && make("span.soft", "What you did not change stays as it is there now."),
    ),
  );
}

function again(save, change) {
  const { id, version, text, score, extra } = save.theirs;
  const base = changeOf(save.theirs);
  const ownScore = `${[change.items, change.score]}` !== `${[base.items, base.score]}`;
  return {
    ...save,
    refused: "",
    theirs: null,
    text,
    base,
    change: { ...change, id, version },
    score: ownScore ? save.score : score,
    extra: change.extra !== base.extra ? save.extra : extra,
  };
}
