// The cards being marked: keeping them fresh, choosing the next, and sharing them with other markers.

import { ask, marker } from "./common.js";
import { changeOf, same } from "./mark.js";
import { add, outbox } from "./outbox.js";

const PAGE = `${Math.random()}`;
const AHEAD = 6; // Answers that are reserved for this page, besides the one on show.

export class Queue {
  order = [];
  cards = new Map();
  questions = {};
  others = {}; // Who has reserved each stack of identical answers.
  #done = []; // Stacks that were just marked here. They stay reserved until the others have heard.
  #touched = new Map(); // When each card was last changed here.

  constructor(kind, key) {
    Object.assign(this, { kind, key });
  }

  get all() {
    return this.order.map((id) => this.cards.get(id));
  }

  async refresh() {
    const [began, known] = [performance.now(), {}];
    for (const [id, card] of this.cards) known[id] = card.stamp;
    const reply = await ask("queue", { kind: this.kind, key: this.key, known });
    for (const card of reply.cards) {
      if (!(this.#touched.get(card.id) >= began)) this.#put(card);
    }
    // A new hand-in reorders the rest, and that must not move the cards under a marker's feet.
    const [old, now] = [new Set(this.order), new Set(reply.order)];
    const kept = this.order.filter((id) => now.has(id) || this.kind === "review");
    this.order = [...kept, ...reply.order.filter((id) => !old.has(id))];
    Object.assign(this.questions, reply.questions);
  }

  // A save that is still on its way stays on show, with the version that it was made on.
  #put(card) {
    const save = outbox.waiting.findLast(({ change }) => change.id === card.id);
    this.cards.set(card.id, save ? withSave(card, save) : card);
  }

  accept(card) {
    this.#touched.set(card.id, performance.now());
    this.#put(card);
  }

  // `base` is the mark that this one replaces.
  save(card, change, score, extra, base = changeOf(card)) {
    const { id } = card;
    const save = saveOf(card, change, score, extra, base);
    add(save);
    this.#touched.set(id, performance.now());
    this.cards.set(id, withSave(card, save));
    this.#done = [...this.#done.filter((stack) => stack !== card.stack).slice(-40), card.stack];
  }

  twins(card) {
    return this.all.filter((other) => other.stack === card.stack && other.id !== card.id && same(changeOf(other), changeOf(card)));
  }

  #waitingAfter(card) {
    const [all, place] = [this.all, this.order.indexOf(card?.id) + 1];
    const waiting = [...all.slice(place), ...all.slice(0, place)].filter((other) => other.waiting);
    return [...Map.groupBy(waiting, (other) => other.stack).values()].map(([first]) => first);
  }

  // The next in line, or the middle of the longest free run if that one is another marker's.
  next(card) {
    const runs = [[]];
    for (const other of this.#waitingAfter(card)) {
      if (other.stack in this.others) runs.push([]);
      else runs.at(-1).push(other);
    }
    const longest = runs.reduce((best, run) => (run.length > best.length ? run : best));
    return runs[0][0] ?? longest[longest.length >> 1];
  }

  // The neighbour, passing over the answers that are marked along with this one.
  beside(card, step) {
    const passed = new Set(this.twins(card));
    const [all, place] = [this.all, this.order.indexOf(card.id)];
    const side = step > 0 ? all.slice(place + 1) : all.slice(0, Math.max(place, 0)).reverse();
    return side.find((other) => !passed.has(other));
  }

  // With no card, this lets go of everything.
  async reserve(card) {
    const free = this.#waitingAfter(card).filter((other) => !(other.stack in this.others));
    const ahead = free.slice(0, Math.min(AHEAD, free.length >> 2)).map((other) => other.stack);
    const wanted = card ? [card.stack, ...ahead, ...this.#done] : [];
    this.others = await ask("reserve", { page: PAGE, wanted });
  }
}

export function saveOf({ id, version, question, text, student, who, auto }, change, score, extra, base) {
  return { change: { ...change, id, version }, base, score, extra, question, text, student, who, auto };
}

function withSave(card, { change, score, extra }) {
  const { version, items, comment, lines = [], confirmed } = change;
  const adjust = items.length && change.score ? 1 : 0; // Until the server says how much.
  const waiting = !confirmed || (score === null && card.auto === null);
  return { ...card, version, items, comment, lines, confirmed, score, extra, adjust, waiting, marker: marker(), at: "", stamp: "" };
}
