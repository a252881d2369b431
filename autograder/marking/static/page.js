// The marking page: what is on show, the mark being entered, and the keys.

import { $, agreed, ask, count, fill, make, marker, number, plain, say, titled } from "./common.js";
import * as lines from "./lines.js";
import { changeOf, listed, same } from "./mark.js";
import { add, outbox, send } from "./outbox.js";
import { Queue, saveOf } from "./queue.js";
import * as refused from "./refused.js";
import * as rubric from "./rubric.js";
import * as students from "./students.js";
import * as views from "./views.js";

const POLL_MS = 3000;
const IDLE_MS = 300000; // After this, the page stops reserving answers for its marker.
const PAUSE_MS = 300; // What is only shown, and not needed for marking, is asked for after this.

let queue = null;
let card = null; // As it was when it came on show. A save carries this version, not a newer one.
let [ticked, comments] = [[], new Map()]; // The rubric's items, and the comments by line.
let [named, trail, undos, last, drawn] = [false, [], [], null, ""];
let [message, offline, behind, used] = ["", "", "", Date.now()];
let [shownHash, opening] = [null, 0];

const question = () => queue.questions[card.question];
const boxes = { score: $("#score"), extra: $("#extra"), comment: $("#comment") };
const together = $("#together input");

// ---- The mark being entered

const inRubric = (ids) => question().rubric.map((item) => item.id).filter((id) => ids.includes(id));

function draft() {
  const [score, extra, comment] = Object.values(boxes).map((box) => box.value.trim());
  return { items: inRubric(ticked), score, extra, comment, lines: listed(comments), confirmed: card.confirmed };
}

const isEdited = () => card !== null && !same(draft(), { ...changeOf(card), items: inRubric(card.items) });

function scoreOf(change, asked) {
  const fromItems = Math.min(Math.max(rubric.total(asked, change.items), 0), asked.points);
  return number(change.score, 0, asked.points) ?? (change.items.length ? fromItems : null);
}

function enter(items, score) {
  [ticked, boxes.score.value] = [items, score];
  drawMark();
}

// The change, with its score and extra credit. Null, after saying why, if it is not fit to save.
function checked() {
  const change = { ...draft(), confirmed: true };
  try {
    const [score, extra] = [scoreOf(change, question()), number(change.extra, 0, question().points)];
    if (extra && score === null && card.auto === null) throw new Error("Extra credit needs a score too.");
    return [change, score, extra];
  } catch (error) {
    $("#invalid").textContent = `Not saved. ${error.message}`;
    return null;
  }
}

// Returns whether the mark was fit to save. The caller shows a card next.
function commit() {
  const [change, score, extra] = checked() ?? [];
  if (!change) return false;
  const cards = [card, ...(together.checked ? queue.twins(card) : [])];
  undos.push({ cards: cards.map((before) => ({ ...before })), change });
  for (const each of cards) queue.save(each, change, score, extra);
  if (score !== null) last = { question: card.question, items: change.items, score: change.score };
  card = queue.cards.get(card.id);
  return true;
}

function saveAndNext() {
  const edited = isEdited();
  if (card.waiting && card.confirmed && !draft().items.length && !draft().score) {
    $("#invalid").textContent = "Tick an item, type a score, or press 0. To pass over it, press →.";
    return;
  }
  const reviewing = !card.waiting;
  if ((edited || card.waiting) && !commit()) return;
  const byOrder = queue.kind !== "question" || (reviewing && !(question().written && queue.next(card)));
  const next = byOrder ? queue.beside(card, 1) : queue.next(card);
  if (next) return go(next);
  if (edited || !reviewing) show(card);
  const left = queue.all.filter((other) => other.waiting);
  const holders = [...new Set(left.map((other) => queue.others[other.stack]))].join(" and ");
  tell(byOrder ? "That was the last." : left.length ? `What is left is with ${holders}.` : "Every answer is marked.");
}

function move(step) {
  const next = (step < 0 && queue.cards.get(trail.at(-1))) || queue.beside(card, step);
  const edited = isEdited();
  if (edited && !commit()) return;
  if (edited && !next) show(card);
  if (!next) return tell(step < 0 ? "This is the first." : "That was the last.");
  if (step > 0) return go(queue.cards.get(next.id));
  trail.pop();
  show(queue.cards.get(next.id));
}

async function undo() {
  if (isEdited()) return show(card);
  const step = undos.pop();
  if (!step) return tell("There is nothing to undo.");
  if (step.items) {
    return setRubric(step.question, step.version, step.items).then(
      (done) => (done ? tell("The rubric is as it was.") : undos.push(step)),
      (error) => tell(`Not undone. ${error.message}`),
    );
  }
  for (const before of step.cards) {
    queue.save(before, changeOf(before), before.score, before.extra, step.change);
  }
  show(queue.cards.get(step.cards[0].id));
  tell(`Undone, for ${count(step.cards.length, "answer")}.`);
}

// Resolves to the server's reply, or to null if the marker thinks better of removing an item.
async function setRubric(name, version, items, accepted = 0) {
  if (outbox.waiting.length) throw new Error("Some marks are still being saved. Try again in a moment.");
  const reply = await ask("rubric", { key: name, version, items, accepted });
  if (reply.losing) {
    const warning = `What you are removing is ticked on ${count(reply.losing, "answer")}. They lose its points, and any that is left with no points waits to be marked again.`;
    return (await agreed(warning, "Remove it")) && setRubric(name, version, items, reply.losing);
  }
  const edited = isEdited();
  await queue.refresh();
  const fresh = queue.cards.get(card.id);
  const sameWork = fresh.version.split("-")[0] === card.version.split("-")[0];
  if (!edited) show(fresh);
  else if (sameWork && same(changeOf(fresh), { ...changeOf(card), items: inRubric(card.items) })) card = fresh;
  draw();
  return reply;
}

function editRubric() {
  const { name, version, rubric: before } = question();
  rubric.edit(question(), async (items) => {
    const reply = await setRubric(name, version, items);
    if (!reply) return false;
    undos.push({ question: name, version: reply.version, items: before });
    tell(`The rubric is saved, and ${count(reply.rescored, "score")} changed.`);
    return true;
  });
}

// ---- Drawing

function go(next) {
  trail.push(card.id);
  show(next);
}

function show(next) {
  [card, message, together.checked] = [next, "", true];
  say($("#said"), "");
  const change = changeOf(card);
  [ticked, comments] = [change.items, new Map(change.lines)];
  for (const [name, box] of Object.entries(boxes)) box.value = change[name];
  drawWork();
  draw();
  preview();
  $("#desk").focus({ preventScroll: true });
  $("#work").scrollTop = $("#marks").scrollTop = 0;
  scrollTo(0, 0);
  reserve();
}

function tell(text) {
  message = text;
  drawNotice();
}

const pictured = new Map(); // The last few that were fetched, by version.
function picturesOf({ id, version }) {
  const key = id + version.split("-")[0];
  if (!pictured.has(key)) pictured.set(key, ask("pictures", { key: id }).catch(() => void pictured.delete(key)));
  if (pictured.size > 8) pictured.delete(pictured.keys().next().value);
  return pictured.get(key);
}

function drawWork() {
  const place = `${queue.kind === "question" ? "Answer" : `${titled(card.question)},`} ${queue.order.indexOf(card.id) + 1} of ${queue.order.length}`;
  views.work(card, question(), { named: named || card.viva, place, comments });
  drawStanding();
  $("#work").dataset.card = card.id;
  const [answer, note] = [$("#work .answer"), $("#pictures")];
  if (note) {
    picturesOf(card).then((whole) => {
      if (!whole) return;
      fill(answer, whole);
      note.remove();
    });
  }
  const next = queue.next(card);
  if (next?.pictures) picturesOf(next);
}

let pausing;
function drawStanding() {
  const { id, student } = card;
  clearTimeout(pausing);
  pausing = setTimeout(async () => {
    const found = await ask("standing", { key: id, student }).catch(() => null);
    if (found && card?.id === id) views.standing(found, named);
  }, PAUSE_MS);
}

function draw() {
  const asked = question();
  const state = JSON.stringify({ ...asked, comments: null });
  if (state !== drawn) {
    views.reference(asked);
    rubric.draw(asked, (items) => enter(rubric.toggled(asked, ticked, items), ""));
    drawn = state;
  }
  $("#desk").classList.toggle("code", !asked.written);
  drawMark();
  const { all } = queue;
  const done = all.filter((other) => !other.waiting).length;
  $("#progress").hidden = !(queue.kind === "question" && asked.written);
  Object.assign($("#progress progress"), { max: all.length, value: done });
  const markers = new Set(all.map((other) => queue.others[other.stack]).filter((name) => name));
  $("#progress span").textContent = `${done} of ${all.length} marked${markers.size ? `, with ${[...markers].join(", ")}` : ""}`;
  drawNotice();
}

function drawMark() {
  const [asked, { items }] = [question(), draft()];
  for (const button of document.querySelectorAll("[data-item]")) {
    button.ariaPressed = ticked.includes(button.dataset.item);
  }
  const [sum, score] = [rubric.total(asked, items), scoreOf({ items, score: "" }, asked)];
  boxes.score.placeholder = plain(score ?? card.auto) || "–";
  const bounded = score !== null && Math.abs(sum - score) > 1e-6 ? ` (the ticks add up to ${plain(sum)})` : "";
  $("#out-of").textContent = `/ ${asked.points}${bounded}`;
  $("#invalid").textContent = "";
  $("[data-key=E]").hidden = !asked.written;
  const twins = queue.twins(card).length;
  $("#together").hidden = !twins;
  $("#together span").textContent = `Give this mark to ${count(twins, card.answer.html ? "identical answer" : "other blank answer")} too`;
  if (!$("#reuse").contains(document.activeElement)) drawComments();
}

function drawComments() {
  const typed = boxes.comment.value.trim();
  const mine = queue.all.filter((other) => other.question === card.question).map((other) => other.comment);
  const fits = [...new Set([...question().comments, ...mine])].filter(
    (text) => text && text !== typed && text.toLowerCase().includes(typed.toLowerCase()),
  );
  const use = (text) => {
    boxes.comment.value = text;
    $("#desk").focus();
    drawComments();
    preview();
  };
  fill($("#reuse"), fits.slice(0, 5).map((text) => make("button", { onclick: () => use(text), title: text }, text)));
}

function drawNotice() {
  const now = queue.cards.get(card.id);
  const holder = card.waiting && queue.others[card.stack];
  const notice = [
    message,
    !queue.order.includes(card.id) && "This hand-in has been withdrawn.",
    now.version !== card.version && `This has changed since it came up. ${views.markOf(now)}${now.comment || now.lines.length ? ", with a comment" : ""}. Press Esc to see it.`,
    holder && `${holder} is about to mark this one.`,
  ];
  say($("#notice"), notice.filter((text) => text).join(" "));
}

function drawSaves() {
  const [waiting, unsettled] = [outbox.waiting.length, outbox.refused.length];
  const failed = outbox.failure && waiting;
  $("#status").textContent = failed || unsettled ? `${waiting + unsettled} not saved` : waiting ? "Saving…" : "All saved";
  const kept = `Not saved yet: ${count(waiting, "mark")}. ${outbox.failure} They are kept in this browser, and sent again until they are saved.`;
  say($("#trouble"), failed ? kept : offline || (behind && `Marks are saved, but the feedback and result files are behind them. ${behind}`));
  refused.draw(({ change: { id }, theirs }) => {
    if (!theirs || !queue?.cards.has(id)) return;
    const follows = card?.id === id && !isEdited();
    queue.accept(theirs);
    if (follows) show(queue.cards.get(id));
  });
}

let previewing;
function preview() {
  const text = boxes.comment.value;
  clearTimeout(previewing);
  $("#preview").hidden = true;
  if (!/[$*_`\\<[#]/.test(text)) return;
  previewing = setTimeout(async () => {
    const typeset = await ask("preview", { text }).catch(() => null);
    if (!typeset || text !== boxes.comment.value) return;
    fill($("#preview"), typeset);
    $("#preview").hidden = false;
  }, PAUSE_MS);
}

// ---- Keeping up with the server

async function reserve() {
  const [mine, shown] = [queue, card];
  await mine.reserve(Date.now() - used < IDLE_MS ? shown : null).catch(() => {});
  if (queue !== mine || card !== shown) return;
  // Two pages chose the same answer at the same moment, and the other was first.
  const lost = mine.chosen === card.id && card.waiting && card.stack in mine.others && !isEdited();
  mine.chosen = null;
  if (lost && mine.next(card)) show(choose(mine.next(card)));
  else drawNotice();
}

function choose(first) {
  queue.chosen = first.id;
  return first;
}

outbox.onChange = drawSaves;
outbox.onReply = (change, refusal, saved) => {
  if (!refusal) {
    // Whatever was made on the version that this save replaced now goes on from the new one.
    for (const kept of [card, ...undos.flatMap((step) => step.cards ?? [])]) {
      if (kept?.id === change.id && kept.version === change.version) kept.version = saved.version;
    }
  }
  if (!saved || !queue?.cards.has(saved.id)) return;
  queue.accept(saved);
  if (card?.id === saved.id) catchUp();
};

// The card on show follows the server only in what does not bear on its mark.
function catchUp() {
  const now = queue.cards.get(card.id);
  const typing = $("#lines")?.contains(document.activeElement);
  if (now.version === card.version && now.stamp !== card.stamp && !typing) {
    const open = [...document.querySelectorAll("#work details")].map((part) => part.open);
    card = now;
    drawWork();
    document.querySelectorAll("#work details").forEach((part, index) => (part.open = open[index]));
  }
  drawStanding();
  const invalid = $("#invalid").textContent;
  draw();
  $("#invalid").textContent = invalid;
}

async function poll() {
  const mine = queue;
  try {
    if (!document.hidden) {
      behind = await ask("problem");
      if (shownHash === null && !opening) await open();
      await mine?.refresh();
      if (card && queue === mine) catchUp();
      offline = "";
    }
  } catch (error) {
    offline = error.message;
  }
  if (card) reserve();
  drawSaves();
  setTimeout(poll, POLL_MS);
}

// What the address names: its title, and a queue of cards or the parts of a list.
async function fetched(kind, key) {
  if (!marker()) await askName(await ask("login"));
  if (["question", "answers", "review"].includes(kind)) {
    const cards = new Queue(kind, key);
    await cards.refresh();
    await cards.reserve(null);
    return { title: { question: titled(key), answers: cards.all[0]?.who ?? key, review: "Needs a look" }[kind], cards };
  }
  const page = ["student", "flagged"].includes(kind) ? kind : "home";
  const found = await ask(page, { student: key });
  return { title: found.title, parts: students[page](found, open) };
}

// The page changes only once the next one has come, so marking can go on if the server is down.
async function open(trouble = "") {
  const { hash } = location;
  const stay = () => shownHash !== null && history.replaceState(null, "", shownHash || "#");
  const saved = () => !isEdited() || (commit() && (show(card), true));
  if (!saved()) return stay();
  let kind, key, name, next;
  opening++;
  $("#title").classList.add("loading");
  try {
    [kind, key = "", name] = hash.slice(1).split("/").map(decodeURIComponent);
    // Totals are to include the mark that was just given.
    while (outbox.waiting.length && !outbox.failure) await new Promise((resolve) => setTimeout(resolve, 50));
    next = await fetched(kind, key);
  } catch (error) {
    trouble = `That page cannot be shown. ${error.message}`;
  }
  $("#title").classList.toggle("loading", --opening > 0);
  if (location.hash !== hash) return;
  say($("#said"), trouble);
  if (!next || !saved()) return stay();
  queue?.reserve(null).catch(() => {});
  const [cards, again] = [next.cards?.order.length ? next.cards : null, shownHash === hash];
  [queue, card, trail, undos, named, drawn, shownHash] = [cards, null, [], [], kind !== "question", "", hash];
  document.title = $("#title").textContent = next.title;
  [$("#home").hidden, $("#desk").hidden, $("#progress").hidden, $("#back").hidden] = [!!cards, !cards, true, !kind];
  if (cards && kind === "question") return show(choose(cards.next() ?? cards.all[0]));
  if (cards) return show(cards.all.find((each) => each.question === name) ?? cards.all[0]);
  fill($("#home"), next.parts ?? make("p", "There is nothing to show."));
  if (!again || trouble) scrollTo(0, 0);
  ($("#home a.question") ?? $("#home")).focus({ preventScroll: true });
}

function askName(suggested) {
  const box = $("#name input");
  box.value = suggested;
  $("#name").showModal();
  box.select();
  return new Promise((resolve) => {
    $("#name").onclose = () => {
      localStorage.setItem("marker", box.value.trim() || suggested || "A marker");
      $("#who").textContent = marker();
      resolve();
    };
  });
}

// ---- Keys

const anywhere = {
  "?": () => $("#keys").showModal(),
  h: () => (location.hash = ""),
  "/": students.search,
  x: () => outbox.refused.length && $("#refused button").focus(),
};
const onACard = {
  Enter: saveAndNext,
  ArrowLeft: () => move(-1),
  ArrowRight: () => move(1),
  Escape: () => queue.cards.get(card.id).version !== card.version && seeChange(),
  u: undo,
  n() {
    named = !named;
    drawWork();
  },
  f() {
    const items = rubric.full(question());
    const exact = Math.abs(rubric.total(question(), items) - question().points) < 1e-6;
    enter(items, exact && items.length ? "" : plain(question().points));
  },
  0: () => enter([], "0"),
  s() {
    if (last?.question !== card.question) return tell("You have not marked this question yet.");
    enter(last.items, last.score);
    saveAndNext();
  },
  "=": () => focusOn(boxes.score),
  c: () => boxes.comment.focus(),
  L: lines.choose,
  a: () => together.click(),
  E: () => question().written && editRubric(),
  async "!"() {
    const [mine, { id, flag }] = [queue, card];
    const answer = await (flag ? agreed(`Clear this flag? ${flag}`, "Clear it") : agreed("Why does this need a look? Students do not see this.", "Flag it", true));
    if (!answer) return;
    try {
      await ask("flag", { key: id, version: flag, text: flag ? "" : answer });
      await mine.refresh();
      if (queue === mine) catchUp();
    } catch (error) {
      tell(`The flag was not changed. ${error.message}`);
    }
  },
};

// The form shows the other marker's mark. What was typed here waits beside it, for a decision.
function seeChange() {
  const theirs = queue.cards.get(card.id);
  if (isEdited()) {
    const typed = checked();
    if (!typed) return;
    const known = question().rubric.map((item) => item.id);
    add({ ...saveOf(card, ...typed, changeOf(card)), refused: "This changed while you were marking it.", theirs, known });
  }
  show(theirs);
}

function focusOn(box) {
  box.focus();
  box.select();
}

function actionOf(key) {
  if (location.hash !== shownHash) return anywhere[key]; // Keys meant for the page that is coming.
  const items = card && rubric.keys(question()).get(key);
  if (items) return () => enter(rubric.toggled(question(), ticked, items), "");
  return anywhere[key] ?? (card && onACard[key]);
}

document.addEventListener("keydown", (event) => {
  used = Date.now();
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("dialog[open]")) return;
  const typing = target.matches("textarea, input:not([type=checkbox])");
  let action = actionOf(key);
  if (key === "ArrowDown" && target === boxes.comment && !target.value.slice(target.selectionEnd).includes("\n")) {
    action = () => $("#reuse button")?.focus();
  } else if (target.matches("#reuse button") && (key === "ArrowDown" || key === "ArrowUp")) {
    action = () => (key === "ArrowUp" ? target.previousSibling ?? boxes.comment : target.nextSibling)?.focus();
  } else if (target.matches("#lines button") && (key === "ArrowDown" || key === "ArrowUp")) {
    action = () => lines.move(target, key === "ArrowUp" ? -1 : 1);
  } else if ((typing || target.matches("#lines button")) && key === "Escape") {
    action = () => $("main:not([hidden])").focus();
  } else if (typing ? key !== "Enter" || event.shiftKey : key === "Enter" && target.matches("a, button, summary")) {
    return;
  }
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not mark answers that nobody has read.
  if (!event.repeat || key.startsWith("Arrow")) action();
});

document.addEventListener("click", (event) => {
  used = Date.now();
  // After a click with the mouse, Enter should save, and not press that button again.
  if (event.detail && event.target.closest("#desk button:not(#lines *), #desk summary")) $("#desk").focus({ preventScroll: true });
  const key = event.target.closest("[data-key]")?.dataset.key;
  if (key) actionOf(key)?.();
});

boxes.score.oninput = boxes.extra.oninput = drawMark;
boxes.comment.oninput = () => {
  drawComments();
  preview();
};
$("#who").textContent = marker();
$("#who").onclick = () => askName(marker());
addEventListener("hashchange", () => open());
addEventListener("pagehide", () => queue?.reserve(null).catch(() => {}));
addEventListener("beforeunload", (event) => {
  if (outbox.waiting.length || isEdited()) event.preventDefault();
});
send();
open();
setTimeout(poll, POLL_MS);
