// Sends decisions, keeps the page in step with the server, and gives every control a key.
"use strict";

const ROOT = document.body.dataset.root;
const POLL_MS = 1000;
const DRAFTS_KEY = `retake drafts ${location.pathname}`;
const STATUS_KEY = "retake status";

/** Decisions and renewals wait their turn, so that quick keys act in order on the page as it then is. */
let turn = Promise.resolve();
/** @param {() => Promise<void> | void} work */
function inTurn(work) {
  turn = turn.then(work).catch(() => say("Not saved: the review has stopped. Start `retake review` again, and open its new address.", true));
}

/** @param {string} text @param {boolean} isError */
function say(text, isError = false) {
  Object.assign(byId("status"), { value: text, title: text, className: isError ? "error" : "muted" });
}

/** @returns {string[][]} The id and the text of each field that has been typed in. */
const drafts = () => [...document.querySelectorAll("form input[id]")].filter((field) => field.value).map((field) => [field.id, field.value]);

/** @param {string[][]} kept */
function restoreDrafts(kept) {
  for (const [id, text] of kept) if (byId(id)) byId(id).value = text;
}

/** Replaces the live parts of the page, but not what the reader has typed, opened or focused. */
async function renew() {
  const response = await fetch(location.pathname);
  if (!response.ok) return say(await response.text(), true);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const [typed, active] = [drafts(), document.activeElement];
  const opened = [...document.querySelectorAll("details[open]")].map((details) => details.id);
  const file = byId("on-line")?.elements.file.value;
  const focused = active.id || active.closest("[data-item]")?.id;
  for (const part of fresh.querySelectorAll("[data-live]")) byId(part.id)?.replaceWith(part);
  restoreDrafts(typed);
  opened.forEach((id) => byId(id)?.setAttribute("open", ""));
  if (file) byId("on-line").elements.file.value = file;
  byId(focused)?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("renewed"));
}

/** @param {HTMLFormElement} form @param {Record<string, string>} fields */
async function decide(form, fields) {
  say("Saving…");
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`${ROOT}decide`, { method: "POST", headers, body: JSON.stringify(fields) });
  const sentence = await response.text();
  say(response.ok ? sentence : `Not saved: ${sentence}`, !response.ok);
  if (response.ok) {
    form.reset();
    if (document.activeElement.form === form && !form.closest("[data-item]")) document.activeElement.blur();
  }
  await renew();
  if (response.ok && fields.kind === "mark") document.querySelector(".unmarked")?.focus();
  if (response.ok && form.hasAttribute("data-onward")) goOnward(sentence);
}

/** @param {string} sentence What the next page is to say. */
function goOnward(sentence) {
  sessionStorage.setItem(STATUS_KEY, sentence);
  const isDone = byId("progress").querySelector("progress").position === 1;
  location.href = isDone || !byId("onward") ? `${ROOT}index.html` : byId("onward").href;
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(event.target, event.submitter));
  inTurn(() => decide(event.target, fields));
});

/** @param {number} by */
function moveAmongItems(by) {
  const items = [...document.querySelectorAll("[data-item]")];
  const at = items.indexOf(document.activeElement.closest("[data-item]"));
  const item = items[at < 0 ? 0 : Math.min(items.length - 1, Math.max(0, at + by))];
  if (!item) return;
  items[at]?.removeAttribute("open");
  if (item.matches("details")) item.open = true;
  item.focus({ preventScroll: true });
  item.scrollIntoView({ block: "nearest" });
}

/** The control for a key: that of the current question or fault, or else the page's. @param {string} key */
function controlFor(key) {
  const all = [...document.querySelectorAll("[data-key]")].filter((control) => control.dataset.key.split(" ").includes(key));
  if (key === "m") return document.querySelector(".unmarked") ?? all[0];
  const itemOf = (control) => control.closest("[data-item]");
  const current = itemOf(document.activeElement);
  const own = all.find((control) => itemOf(control) === current || !itemOf(control));
  if (own || !all.length) return own;
  // With several to choose from, a key must not decide about one that the reader has not picked.
  if (!current && all[0].checkVisibility() && (all.length === 1 || key === "s")) return all[0];
  say("Pick a question or a fault first, with j and k.");
}

/** @param {string} key */
function press(key) {
  if (key === "j" || key === "k") return moveAmongItems(key === "j" ? 1 : -1);
  const control = controlFor(key);
  if (control?.matches("input")) control.focus();
  else if (control) control.click();
  else if (key === "d" && document.querySelector(".unmarked, .question")) say("This student still needs a mark or an answer.", true);
  else if (key === "d") goOnward("");
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.matches("input, select")) {
    const item = event.target.closest("[data-item]");
    return item ? item.focus() : event.target.blur();
  }
  const isShortcut = /^[npjkyxfgsmclduh?]$/.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey;
  if (!isShortcut || event.target.matches("input:not([type=checkbox]), select")) return;
  event.preventDefault();
  inTurn(() => press(event.key));
});

document.addEventListener("click", ({ target }) => {
  const line = target.closest(".source li");
  if (!line || !getSelection().isCollapsed) return;
  const { elements } = byId("on-line");
  elements.file.selectedIndex = [...document.querySelectorAll(".source")].indexOf(line.parentElement);
  elements.line.value = [...line.parentElement.children].indexOf(line) + 1;
  document.querySelector(".picked")?.classList.remove("picked");
  line.classList.add("picked");
  elements.comment.focus({ preventScroll: true });
});

/** Another tab, an editor or a regrade may have changed the marks. */
async function poll() {
  const version = await (await fetch(`${ROOT}version`)).text();
  if (version !== byId("progress").dataset.version) await renew();
}

setInterval(() => document.hidden || inTurn(poll), POLL_MS);
addEventListener("pageshow", ({ persisted }) => persisted && inTurn(poll));
addEventListener("pagehide", () => sessionStorage.setItem(DRAFTS_KEY, JSON.stringify(drafts())));
restoreDrafts(JSON.parse(sessionStorage.getItem(DRAFTS_KEY)) ?? []);
say(sessionStorage.getItem(STATUS_KEY) ?? "");
sessionStorage.removeItem(STATUS_KEY);
