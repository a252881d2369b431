// Saves that the server has not accepted yet. They are kept in the browser's storage and sent in
// order until it does, so a mark outlives a stopped server and a closed tab. All tabs share that
// storage, so what one has sent or dismissed is not sent again by another.

import { ask, marker } from "./common.js";

const PREFIX = `unsaved ${document.documentElement.dataset.folder} `;
const unstored = new Map(); // What did not fit in the storage. Leaving the page asks first.
let [sending, retry, made] = [false, 0, 0];

export const outbox = {
  // Each has the `change` to send. One that was `refused` waits for a person, beside `theirs`.
  saves: [],
  failure: "",
  onReply() {},
  onChange() {},
  get waiting() {
    return this.saves.filter((save) => !save.refused);
  },
  get refused() {
    return this.saves.filter((save) => save.refused);
  },
};

function load() {
  const keys = new Set([...Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)), ...unstored.keys()]);
  outbox.saves = [...keys].sort().map((key) => unstored.get(key) ?? JSON.parse(localStorage.getItem(key))).filter((save) => save);
}

function keep(save) {
  try {
    localStorage.setItem(save.key, JSON.stringify(save));
    unstored.delete(save.key);
  } catch {
    unstored.set(save.key, save);
  }
}

export function add(save) {
  const key = `${PREFIX}${Date.now()} ${`${made++}`.padStart(6, "0")} ${Math.random()}`;
  outbox.saves.push({ refused: "", ...save, key, marker: marker(), made: Date.now() });
  keep(outbox.saves.at(-1));
  queueMicrotask(send);
}

export function drop({ key }) {
  outbox.saves = outbox.saves.filter((other) => other.key !== key);
  unstored.delete(key);
  localStorage.removeItem(key);
}

// A second save of one answer waits for the version that the first one returns.
function nextBatch() {
  const [batch, { waiting }] = [new Map(), outbox];
  for (const save of waiting) {
    if (batch.has(save.change.id) || save.marker !== waiting[0].marker) break;
    batch.set(save.change.id, save);
  }
  return [...batch.values()];
}

export async function send() {
  if (sending) return outbox.onChange();
  load();
  const batch = nextBatch();
  outbox.onChange();
  if (!batch.length) return;
  clearTimeout(retry);
  sending = true;
  let replies;
  try {
    replies = await ask("save", { marker: batch[0].marker, changes: batch.map((s) => s.change) });
  } catch (error) {
    outbox.failure = error.message;
    retry = setTimeout(send, 1500);
    return outbox.onChange();
  } finally {
    sending = false;
  }
  outbox.failure = "";
  load();
  batch.forEach((save, index) => {
    const { card, refused, known } = replies[index];
    const { id, version } = save.change;
    if (refused) {
      const stillKept = outbox.saves.find((other) => other.key === save.key);
      if (stillKept) keep(Object.assign(stillKept, { refused, known, theirs: card }));
    } else {
      for (const later of outbox.waiting) {
        if (later.key === save.key || later.change.id !== id || later.change.version !== version) continue;
        later.change.version = card.version;
        keep(later);
      }
      drop(save);
    }
    outbox.onReply(save.change, refused, card);
  });
  send();
}

addEventListener("storage", () => {
  load();
  outbox.onChange();
});
