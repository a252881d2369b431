// The parts of the desk that only show things: a question, an answer, and whose it is.

import { $, fill, folded, link, make, plain, when } from "./common.js";
import { listing } from "./lines.js";

export function reference(question) {
  const wide = matchMedia("(min-width: 60rem)").matches;
  const part = (title, open, content) => folded(make("h2", title), open, content);
  fill(
    $("#reference"),
    question?.written && [
      question.asked.html && part("Question", wide, make("div.prose", question.asked)),
      question.model.html && part("Model answer", wide, make("div.prose", question.model)),
      question.scheme.html && part("Marking scheme", wide && !question.rubric.length, make("div.prose", question.scheme)),
    ],
    question?.solution && part("Solution", wide, make("pre", question.solution)),
  );
}

export function markOf({ score, extra, auto = null, marker, at }) {
  const none = auto === null ? "No score" : `The automatic score, ${plain(auto)}`;
  const parts = [score === null ? none : `Score ${plain(score)}`, extra && `${plain(extra)} extra credit`, at && marker && `by ${marker}`, when(at)];
  return parts.filter((part) => part).join(", ");
}

function writtenAnswer(card) {
  const elsewhere = !card.text && card.answer.html;
  return [
    elsewhere && make("p.warning", "Nothing is under the question. This was found elsewhere in the notebook."),
    card.answer.html ? make("div.prose.answer", card.answer) : make("p.answer.soft", "Left blank."),
    card.pictures && make("p.warning", { id: "pictures" }, "This answer has pictures, which have not loaded yet."),
    card.text && !card.viva && folded("As typed", false, make("pre", card.text)),
  ];
}

function codeAnswer(card, comments) {
  return [
    make("h2", card.auto === null ? "No automatic score" : `Automatic score: ${plain(card.auto)}`),
    make("div.feedback", card.feedback),
    card.edits.length > 0 && [make("h2", "What mends it (staff only)"), make("pre", card.edits.join("\n"))],
    make("h2", "Their code"),
    card.text
      ? [listing(card.text, card.faulty, comments), make("p.soft", "To comment on a line, click its number or press ", make("kbd", "L"), ".")]
      : make("p.soft", "No definition was found."),
  ];
}

function changed(card) {
  const { answer = card.text, auto = card.auto } = card.seen ?? {};
  const scores = `The automatic score went from ${plain(auto) || "none"} to ${plain(card.auto) || "none"}. `;
  return make(
    "div.warning",
    make("b", "This changed after it was marked. "),
    auto !== card.auto && scores,
    "The grade is held until you change the mark, or confirm it with Enter.",
    card.orphans.map(([line, text]) =>
      make("p.typed", "Saving drops a comment on a line that is gone: ", make("code", answer.split("\n")[line - 1]?.trim()), ` ${text}`)),
    answer !== card.text && folded("The answer that was marked", true, make("pre", answer || "Left blank.")),
  );
}

export function work(card, question, { named, place, comments }) {
  const key = (name, text) => {
    const button = make("button", make("kbd", name), ` ${text}`);
    button.dataset.key = name;
    return button;
  };
  fill(
    $("#work"),
    make(
      "p.about",
      make("b", place, named && [": ", make("a", link("student", card.student), make("bdi", card.who))]),
      !card.viva && key("n", named ? "Hide name" : "Show name"),
      key("!", card.flag ? "Clear flag" : "Flag"),
    ),
    card.flag && make("p.warning", card.flag),
    !card.confirmed && changed(card),
    card.unreadable
      ? make("p.warning", "The file could not be read, so this is not a blank answer.")
      : (question.written ? writtenAnswer : codeAnswer)(card, comments),
    Object.entries(card.others).map(([title, text]) =>
      folded(title, question.written && !card.text && text === card.reworded, make("pre", text))),
    (card.score !== null || card.extra || card.comment) && make("p.soft", { id: "given" }, `${markOf(card)}.`),
    make("div", { id: "standing" }),
  );
}

// The student's total and holds, which the server works out when it is asked.
export function standing(found, named) {
  const state = JSON.stringify(found);
  if ($("#standing").dataset.state === state) return;
  $("#standing").dataset.state = state;
  const flags = found.flags.map((flag) => make("p.warning", flag));
  fill(
    $("#standing"),
    named ? flags : flags.length > 0 && folded(`Needs a look (${flags.length}), which may give names`, false, flags),
    named && found.notes.map((text) => make("p.soft", text)),
  );
}
