// What every page does as it is shown. Students' text only ever becomes text nodes.
"use strict";

/** @param {string} id */
const byId = (id) => document.getElementById(id);
/** @param {string} query */
const everyOne = (query) => [...document.querySelectorAll(query)];
/** @param {string} tag @param {object} properties */
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** The page that is on show. After Back, the address is ahead of it. */
let shownPath = location.pathname;
/** @param {string} what */
const memoryKey = (what) => `retake ${what} ${shownPath.replace(/index\.html$/, "")}`;

/** @param {string} what @param {unknown} value */
function remember(what, value) {
  try {
    sessionStorage.setItem(memoryKey(what), JSON.stringify(value));
  } catch {
    // Where storage is off, Back starts afresh.
  }
}

/** @param {string} what */
function recall(what) {
  try {
    return JSON.parse(sessionStorage.getItem(memoryKey(what)));
  } catch {
    return null;
  }
}

/** What the reader has opened and focused. */
function place() {
  const active = document.activeElement;
  const holder = active.id ? active : active.closest("[id]");
  return { opened: everyOne("details[open]").map((details) => details.id), holder: holder?.id, link: active.getAttribute("href"), top: scrollY };
}

/** @param {ReturnType<typeof place>} place */
function goBackTo({ opened, holder, link }) {
  opened.forEach((id) => byId(id)?.setAttribute("open", ""));
  const links = [...(byId(holder)?.querySelectorAll("a") ?? [])];
  (links.find((it) => it.getAttribute("href") === link) ?? byId(holder))?.focus({ preventScroll: true });
}

function openLinkedGroup() {
  for (let details = document.querySelector("details:target"); details; details = details.parentElement.closest("details")) details.open = true;
}

function showLocalTimes() {
  for (const time of everyOne("time")) time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
}

/** @param {boolean} isReturn */
function arrive(isReturn) {
  shownPath = location.pathname;
  document.dispatchEvent(new Event("arrived"));
  document.dispatchEvent(new Event("renewed"));
  openLinkedGroup();
  const earlier = isReturn && recall("place");
  if (!earlier) return;
  goBackTo(earlier);
  scrollTo(0, earlier.top);
}

document.addEventListener("renewed", showLocalTimes);
addEventListener("hashchange", openLinkedGroup);
addEventListener("load", openLinkedGroup);
addEventListener("pagehide", () => remember("place", place()));
addEventListener("beforeprint", () => everyOne("details").forEach((details) => (details.open = true)));
