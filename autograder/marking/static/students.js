// The pages that list things: the questions, those who need a look, and one student.

import { $, agreed, ask, count, fill, folded, link, make, plain, titled } from "./common.js";

const MATCHES = 12; // As many as are listed while a name is being typed.
const folding = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const withCode = (text) => text.split("`").map((part, n) => (n % 2 ? make("code", part) : part));
const named = ({ student, who }) => make("a", link("student", student), make("bdi", who));

// It opens at once, so that no letter of a name is taken for a command.
export function search() {
  const [dialog, box, found] = [$("#search"), $("#find"), $("#found")];
  const names = ask("names");
  const list = async () => {
    const students = await names.catch((error) => void fill(found, make("p.bad", error.message)));
    if (!students) return;
    const words = folding(box.value).split(/[\s,]+/).filter((word) => word);
    const fits = students.filter(({ known }) => words.every((word) => folding(known).includes(word)));
    fits.sort((a, b) => (b.student === box.value.trim()) - (a.student === box.value.trim()));
    const more = fits.length > MATCHES && `${fits.length - MATCHES} more. Type more of the name.`;
    fill(found, fits.slice(0, MATCHES).map(named), make("p.soft", more, !fits.length && "Nobody matches."));
  };
  box.value = "";
  box.oninput = list;
  box.onkeydown = ({ key }) => void (key === "Enter" && list().then(() => found.querySelector("a")?.click()));
  found.onclick = ({ target }) => void (target.closest("a") && dialog.close());
  found.replaceChildren();
  dialog.showModal();
  list();
}

export function home(course) {
  const written = ({ name, waiting, count }) =>
    make(
      "a.question",
      link("question", name),
      make("b", titled(name)),
      make("progress", { max: count, value: count - waiting, ariaLabel: "Marked" }),
      make("span", waiting ? `${waiting} of ${count} to mark` : `All ${count} marked`),
    );
  const code = ({ name, waiting }) =>
    [make("a", link("question", name), make("code", name), waiting && ` (${waiting} to look at)`), " "];
  return [
    make("a.look", link("flagged"), make("b", "Needs a look"), make("i"), make("span", `${count(course.flagged, "student")}, ${course.held} held`)),
    course.assignments.map(({ id, title, questions }) => [
      make("h2", `${id}: ${title}`),
      questions.filter((question) => question.written).map(written),
      make("p.exercises", make("span.soft", "Code: "), questions.filter((q) => !q.written).map(code)),
    ]),
    !course.assignments.length && make("p", "Nothing has been handed in yet."),
  ];
}

// A button that asks first, and then has the page drawn again, whether or not the server agreed.
function decision(words, question, action, body, reload) {
  const onclick = async () => {
    if (!(await agreed(question, words))) return;
    reload(await ask(action, body).then(() => "", (error) => `Nothing was changed. ${error.message}`));
  };
  return make("button", { onclick }, words);
}

function held(hold, reload, ...first) {
  const { student, assignment, kind, version } = hold;
  const question = `${hold.who}: ${hold.why} Accept this grade all the same? ${hold.accepted}.`;
  return make(
    "div.warning.hold",
    make("p", first, hold.why, " ", make("span.soft", withCode(hold.remedy))),
    make(
      "p.buttons",
      hold.questions.map((name) => make("a", link("answers", student, name), `Open ${titled(name)}`)),
      decision("Accept as shown", question, "settle", { student, assignment, kind, version }, reload),
      make("span.soft", hold.accepted),
    ),
  );
}

export function flagged({ holds, flags, answers }, reload) {
  return [
    answers > 0 && make("a.look", link("review"), make("b", "Go through the answers"), make("i"), make("span", count(answers, "answer"))),
    [...Map.groupBy(holds, (hold) => hold.kind)].map(([kind, listed]) => [
      make("h2", `Held, and left out of exports: ${kind} (${listed.length})`),
      listed.map((hold) => held(hold, reload, named(hold), `, ${hold.assignment}: `)),
    ]),
    flags.length > 0 && make("h2", `Worth a look, and not held (${flags.length})`),
    flags.map((flag) => make("p.flag", named(flag), ": ", withCode(flag.text))),
    !holds.length && !flags.length && make("p", "Nobody needs a look."),
  ];
}

const table = (heads, rows) =>
  make("table", make("tr", heads.map((head) => make("th", head))), rows.map((row) => make("tr", row.map((cell) => make("td", cell)))));

function assignment(student, work, reload) {
  const score = ({ name, score, points, how, comment }) => [
    make("a", link("answers", student, name), titled(name)),
    `${plain(score) || "–"} / ${plain(points)}`,
    [make("span.soft", how), comment && make("div.typed", comment)],
  ];
  const past = (title, lines, open) => lines.length > 0 && folded(`${title} (${lines.length})`, open, lines.map((line) => make("p.typed", line)));
  const handIn = ({ number, file, why, details, usable, withdrawn }) => {
    const body = { student, number, version: work.version };
    const whose = work.team.length ? " This is for the whole group." : "";
    return [
      `${number}`,
      [make("b", make("bdi", file)), `: ${why}`, make("div.soft", details)],
      make(
        "span.buttons",
        usable && decision("Count this one", `Count hand-in ${number}, ${file}? Its own time decides any late penalty.${whose}`, "use", body, reload),
        !withdrawn && decision("Withdraw", `Withdraw hand-in ${number}, ${file}? It is kept, and can be counted again.${whose}`, "withdraw", body, reload),
      ),
    ];
  };
  return make(
    "section.assignment",
    make("h3", work.total),
    work.team.length > 0 && make("p", "With ", work.team.map((other, place) => [place > 0 && ", ", named(other)]), "."),
    work.holds.map((hold) => held(hold, reload, make("b", `Held (${hold.kind}). `))),
    work.notes.map((note) => make("p.soft", note)),
    work.scores.length > 0 && table(["Question", "Score", "How"], work.scores.map(score)),
    work.handIns.length > 0 && table(["No.", "Hand-in", "Choice"], work.handIns.map(handIn)),
    past("History", work.history, true),
    past("Every mark given", work.marks, false),
  );
}

export function student(found, reload) {
  return [
    found.flags.map((flag) => make("p.warning", flag)),
    found.assignments.map((work) => assignment(found.student, work, reload)),
    found.missing.length > 0 && make("p.soft", `Not handed in: ${found.missing.join(", ")}.`),
  ];
}
