// What has been typed and not sent. The server keeps it, since its address changes with each start.
"use strict";

const ROOT = new URL(document.body.dataset.root || ".", location.href).href;
const DRAFT_DELAY_MS = 150;

/** @param {string} path @param {BodyInit} body */
const post = (path, body) => fetch(ROOT + path, { method: "POST", body, keepalive: path.startsWith("draft") });

/** @returns {Record<string, string>} The text of each field that has been changed, by its id. */
function drafts() {
  const changed = everyOne("form input[id]:not([type=hidden])").filter((field) => field.value !== field.defaultValue);
  const isLineUnused = !byId("line-comment")?.value && !byId("on-line")?.contains(document.activeElement);
  const fields = changed.filter((field) => field.id !== "line" || !isLineUnused);
  // A mark is sent with what its writer saw, and a line with its file.
  const companions = fields.flatMap((field) => [field.form.elements.was, field.form.elements.file]).filter(Boolean);
  return Object.fromEntries([...fields, ...companions].map((field) => [field.id, field.value]));
}

/** @param {Record<string, string>} kept */
function restoreDrafts(kept) {
  for (const [id, text] of Object.entries(kept)) if (byId(id)) byId(id).value = text;
  if (byId("line-file")?.selectedIndex < 0) {
    byId("line-file").selectedIndex = 0;
    byId("line").value = "";
  }
  for (const field of everyOne("form input[id]")) field.classList.toggle("draft", field.value !== field.defaultValue);
  moveToLine();
}

let savedDrafts = "{}";
let draftTimer;

function saveDrafts() {
  const text = JSON.stringify(drafts());
  if (text === savedDrafts) return;
  savedDrafts = text;
  return post(`draft/${shownPath.slice(new URL(ROOT).pathname.length) || "index.html"}`, text).catch(() => (savedDrafts = ""));
}

function loadDrafts() {
  savedDrafts = byId("page").dataset.drafts;
  restoreDrafts(JSON.parse(savedDrafts));
}

/** Puts the form for a line's comment under that line. */
function moveToLine() {
  const form = byId("on-line");
  const line = form && everyOne(".source")[form.elements.file.selectedIndex].children[Number(form.elements.line.value) - 1];
  document.querySelector(".picked")?.classList.remove("picked");
  line?.classList.add("picked");
  if (line && !line.contains(form)) line.append(form);
}

document.addEventListener("input", ({ target }) => {
  if (target.form) target.classList.add("draft");
  clearTimeout(draftTimer);
  draftTimer = setTimeout(saveDrafts, DRAFT_DELAY_MS);
});

document.addEventListener("click", ({ target }) => {
  const line = target.closest(".source li > code")?.parentElement ?? (target.matches(".source li") ? target : null);
  if (!line || !getSelection().isCollapsed) return;
  const { elements } = byId("on-line");
  elements.file.selectedIndex = everyOne(".source").indexOf(line.parentElement);
  elements.line.value = [...line.parentElement.children].indexOf(line) + 1;
  moveToLine();
  elements.comment.focus();
});

document.addEventListener("arrived", loadDrafts);
addEventListener("pagehide", saveDrafts);
loadDrafts();
