// Talking to the server, reading numbers and making elements.

export const $ = (selector) => document.querySelector(selector);
export const marker = () => localStorage.getItem("marker") ?? "";
export const plain = (value) => (value === null ? "" : `${+value.toFixed(6)}`);
export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

export const titled = (name) => name.replaceAll("_", " ");
export const when = (at) => (at ? new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "");
export const link = (kind, ...keys) => ({ href: `#${kind}/${keys.map(encodeURIComponent).join("/")}` });
export const folded = (title, open, ...parts) => make("details", { open }, make("summary", title), parts);

// Unlike a cookie, the storage is not shared with servers on other ports. A tab that outlives a
// restart finds the new token there.
const token = new URLSearchParams(location.search).get("token");
if (token) {
  localStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname + location.hash);
}

export async function ask(action, body = {}) {
  let reply;
  try {
    reply = await fetch(`api/${action}`, {
      method: "POST",
      headers: { "X-Token": encodeURIComponent(localStorage.getItem("token") ?? "") },
      body: JSON.stringify({ marker: marker(), ...body }),
      signal: AbortSignal.timeout(60000),
      keepalive: action === "reserve",
    });
    if (reply.ok) return await reply.json();
  } catch {
    throw new Error("The server does not answer.");
  }
  if (reply.status === 403) throw new Error("Open the server's link, with its token, in a new tab.");
  const said = await reply.json().catch(() => ({}));
  throw new Error(said.error ?? `The server failed (${reply.status}). Its terminal says why.`);
}

// The server checks it again. A blank is null.
export function number(typed, least, most) {
  const text = typed.trim();
  if (!text) return null;
  if (!/^[-+]?(\d+\.?\d*|\.\d+|\d*,\d\d?)$/.test(text)) {
    throw new Error(`"${text}" is not a number. Write it as 4 or 4.5.`);
  }
  const value = Number(text.replace(",", "."));
  if (value < least || value > most) throw new Error(`${text} is not between ${least} and ${most}.`);
  return value;
}

// make("p.soft", {title: "…"}, "text", element). Text stays text. Only the server's {html} is markup.
export function make(name, ...parts) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const part of parts.flat(Infinity).filter((part) => part)) {
    if (typeof part === "string" || part instanceof Node) element.append(part);
    else if ("html" in part) element.insertAdjacentHTML("beforeend", part.html);
    else Object.assign(element, part);
  }
  return element;
}

export function fill(element, ...parts) {
  element.replaceChildren(...make("div", parts).childNodes);
}

// Resolves to null if it is cancelled. With `typed`, it asks for some words and gives those.
export function agreed(question, yes, typed = false) {
  const [dialog, box] = [$("#agree"), $("#agree input")];
  [$("#agree span").textContent, $("#agree .main").textContent, dialog.returnValue] = [question, yes, ""];
  Object.assign(box, { hidden: !typed, required: typed, value: "" });
  $("#agree [type=button]").onclick = () => dialog.close();
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? !typed || box.value.trim() : null);
  });
}

export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}
