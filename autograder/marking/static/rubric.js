// A rubric: its keys, what a tick does, and the dialog that edits it.

import { $, fill, make, number, plain } from "./common.js";

const LETTERS = "qwertyiopdgjklzvbm"; // Those that are no command.

export const lines = (question) => [...Map.groupBy(question.rubric, (item) => item.line).values()];
export const whole = (line) => (line.every((i) => i.lesser) ? line : line.filter((i) => !i.lesser));
export const total = (question, ticked) =>
  question.rubric.reduce((sum, item) => sum + (ticked.includes(item.id) ? item.points : 0), 0);

// Each key, and the items that it ticks. A line has a number, and each part of one has a letter.
export function keys(question) {
  const found = new Map();
  const letters = [...LETTERS];
  lines(question).forEach((line, index) => {
    if (index < 9) found.set(`${index + 1}`, whole(line));
    for (const item of line) {
      const hasNumber = index < 9 && whole(line).length === 1 && whole(line)[0] === item;
      if (!hasNumber && letters.length) found.set(letters.shift(), [item]);
    }
  });
  return found;
}

export function toggled(question, ticked, items) {
  const ids = items.map((item) => item.id);
  if (ids.every((id) => ticked.includes(id))) return ticked.filter((id) => !ids.includes(id));
  const [{ line, lesser }] = items;
  const replaced = (item) => item.line === line && (lesser || item.lesser);
  return question.rubric
    .filter((item) => ids.includes(item.id) || (ticked.includes(item.id) && !replaced(item)))
    .map((item) => item.id);
}

export function full(question) {
  // The scheme's own lines come first. An item that was added later may be an alternative to one.
  let left = question.points + 1e-6;
  const items = question.rubric.filter((item) => !item.lesser && item.points > 0);
  return items.filter((item) => item.points <= left && (left -= item.points)).map((item) => item.id);
}

export function draw(question, toggle) {
  const letters = [...keys(question)].filter(([key]) => LETTERS.includes(key));
  const button = (item) => {
    const [key] = letters.find(([, [other]]) => other === item) ?? [];
    const element = make(
      "button.item",
      { onclick: () => toggle([item]) },
      make("b", `${item.points < 0 ? "−" : "+"}${plain(Math.abs(item.points))}`),
      make("span", item.lesser && make("i.soft", "or only "), { html: item.html }, make("small", item.aside)),
      key && make("kbd", key),
    );
    element.dataset.item = item.id;
    return element;
  };
  const row = (line, index) => {
    const all = { onclick: () => toggle(whole(line)), ariaLabel: `All of line ${index + 1}` };
    return make("div.line", index < 9 && make("button", all, make("kbd", `${index + 1}`)), make("div", line.map(button)));
  };
  const best = total(question, full(question));
  fill(
    $("#rubric"),
    question.outdated && make("p.warning", "The solution's marking scheme has changed since this rubric was made from it. Edit the rubric if it should follow."),
    best > 0 && Math.abs(best - question.points) > 1e-6 &&
      make("p.warning", `The items add up to ${plain(best)}, and the question is worth ${question.points}.`),
    lines(question).map(row),
  );
}

// `save` is given the new items. The dialog stays open if it returns false, or throws.
export function edit(question, save) {
  const [dialog, rows] = [$("#editor"), new Map()];
  const problem = dialog.querySelector("[role=alert]");
  const addRow = (item) => {
    const points = make("input", { value: plain(item.points), required: true, ariaLabel: "Points" });
    const words = make("input", { value: item.words, required: true, maxLength: 2000, ariaLabel: "Words" });
    const remove = () => {
      rows.delete(item);
      row.remove();
    };
    const row = make("div", points, words, make("button", { type: "button", onclick: remove }, "Remove"));
    rows.set(item, { points, words });
    $("#items").append(row);
    return points;
  };
  $("#items").replaceChildren();
  problem.textContent = "";
  question.rubric.forEach(addRow);
  $("#add").onclick = () => {
    const line = Math.max(-1, ...[...rows.keys()].map((item) => item.line)) + 1;
    addRow({ id: Math.random().toString(36).slice(2), line, points: null, words: "" }).focus();
  };
  $("#cancel").onclick = () => dialog.close();
  dialog.querySelector("form").onsubmit = async (event) => {
    event.preventDefault();
    try {
      const saved = await save([...rows].map(([item, { points, words }]) => ({
        ...item,
        points: number(points.value, -question.points, question.points),
        words: words.value,
      })));
      if (saved) dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
  };
  dialog.showModal();
  if (!rows.size) $("#add").click();
}
