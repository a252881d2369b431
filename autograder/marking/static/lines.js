// A student's code, with a marker's comments under its lines.

import { $, make } from "./common.js";

// `comments` is a Map by line number. Typing changes it, and it is saved with the rest of the mark.
export function listing(text, faulty, comments) {
  const marked = faulty.map((line) => line.trim());
  const row = (code, index) => {
    const line = index + 1;
    const box = () =>
      make("textarea", {
        value: comments.get(line) ?? "",
        maxLength: 2000,
        rows: 1,
        ariaLabel: `Your comment on line ${line}`,
        placeholder: "The student sees this under the line.",
        oninput: ({ target }) => comments.set(line, target.value),
      });
    const onclick = () => (element.querySelector("textarea") ?? element.appendChild(box())).focus();
    const element = make(
      "div",
      make("button", { onclick, tabIndex: -1, title: "Comment on this line", ariaLabel: `Comment on line ${line}` }, `${line}`),
      make("code", marked.includes(code.trim()) ? make("mark", code) : code),
      comments.get(line) && box(),
    );
    return element;
  };
  return make("div", { id: "lines" }, text.split("\n").map(row));
}

// By keyboard: start at the first faulty line, and move with the arrows.
export const choose = () => ($("#lines div:has(mark) button") ?? $("#lines button"))?.focus();
export const move = (button, step) =>
  button.parentNode[step < 0 ? "previousSibling" : "nextSibling"]?.firstChild.focus();
