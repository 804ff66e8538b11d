// Sends decisions, and keeps the page in step with the server.

const POLL_MS = 1000;
const STOPPED = "The review has stopped. Start retake review again, and open its new address.";
/** Undo takes back only what this tab did. A duplicated tab is another. */
const TAB = String(crypto.getRandomValues(new Uint32Array(1))[0]);

let turn = Promise.resolve();
/** How many decisions and moves are under way. Keys wait for them. */
let pending = 0;

/** @param {() => Promise<void>} work @param {string} onFailure */
function inTurn(work, onFailure = STOPPED) {
  pending++;
  turn = turn
    .then(work)
    .catch(() => refuse(onFailure))
    .then(() => {
      pending--;
      playWaitingKeys();
    });
}

/** @param {string} text @param {boolean} isError */
function say(text, isError = false) {
  Object.assign(byId("status"), { value: text, className: isError ? "error" : "" });
}

/** Keys that were typed ahead counted on success. @param {string} reason */
function refuse(reason) {
  waitingKeys.length = 0;
  say(reason, true);
}

/** @param {string} address @returns {Promise<Document | undefined>} */
async function fetchPage(address) {
  const response = await fetch(address);
  if (!response.ok) return void refuse(await response.text());
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Replaces the live parts of the page, but not what the reader has typed, opened or focused. @param {string} [seenId] A field that must take the server's value. */
async function renew(seenId) {
  const fresh = await fetchPage(shownPath);
  if (!fresh) return;
  const [typed, earlier, { selectionStart, selectionEnd }] = [drafts(), place(), document.activeElement];
  delete typed[seenId];
  for (const part of fresh.querySelectorAll("[data-live]")) byId(part.id)?.replaceWith(part);
  restoreDrafts(typed);
  document.dispatchEvent(new Event("renewed"));
  goBackTo(earlier);
  if (typeof selectionStart === "number") document.activeElement.setSelectionRange?.(selectionStart, selectionEnd);
}

/** Shows another page without loading a new document, during which keys would be lost. @param {string} address @param {boolean} isReturn */
async function visit(address, isReturn = false) {
  const [fresh] = await Promise.all([fetchPage(address), saveDrafts()]);
  if (!fresh) return;
  remember("place", place());
  if (!isReturn) history.pushState(null, "", address);
  document.title = fresh.title;
  byId("page").replaceWith(fresh.getElementById("page"));
  scrollTo(0, 0);
  document.querySelector("h1").focus({ preventScroll: true });
  arrive(isReturn);
}

async function goOnward() {
  const isDone = byId("toolbar").querySelector("progress").position === 1;
  await visit(isDone || !byId("onward") ? `${ROOT}index.html` : byId("onward").href);
}

/** Shows whose marks would move, and waits for a yes. @param {string} body */
async function isConfirmed(body) {
  const response = await post("preview", body);
  // What is wrong with it is said when it is sent.
  if (!response.ok) return true;
  const { deed, effect, movers } = await response.json();
  if (!movers.length) return true;
  const dialog = byId("confirm");
  [byId("deed").textContent, byId("effect").textContent] = [deed, effect];
  const rows = dialog.querySelector("tbody");
  rows.replaceChildren();
  for (const [name, ...marks] of movers) {
    rows.insertRow().append(element("th", { scope: "row", textContent: name }), ...marks.map((textContent) => element("td", { className: "number", textContent })));
  }
  waitingKeys.length = 0;
  say("");
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue === "yes";
}

/** @param {HTMLFormElement} form @param {Record<string, string>} fields @param {boolean} isForClass */
async function decide(form, fields, isForClass) {
  const body = JSON.stringify({ ...fields, tab: TAB });
  // A renewal may have replaced the form meanwhile.
  const live = (name) => byId(form.elements[name]?.id);
  const giveBack = () => fields.kind === "comment" && live("comment") && (live("comment").value = fields.comment + live("comment").value);
  say("Saving…");
  if (isForClass && !(await isConfirmed(body))) return say("Nothing changed");
  const response = await post("decide", body).catch((error) => {
    giveBack();
    throw error;
  });
  const sentence = await response.text();
  if (!response.ok) {
    giveBack();
    refuse(`Not saved: ${sentence}`);
    return renew(form.elements.was?.id);
  }
  if (fields.kind !== "comment") for (const field of form.querySelectorAll("input[id]")) byId(field.id)?.form.reset();
  saveDrafts();
  await renew();
  say(sentence);
  if (fields.kind === "mark" && !isWriting) (document.querySelector(".unmarked") ?? byId(`criterion-${fields.criterion}`)).focus();
  if (form.hasAttribute("data-onward")) await goOnward();
}

/** @param {HTMLFormElement} form */
async function download({ elements, dataset }) {
  say("Preparing…");
  const options = elements.system?.value ?? `${elements.scale.checked ? "scaled" : "plain"}/${encodeURIComponent(elements.column.value)}`;
  const response = await post(`${dataset.export}/${options}`, elements.sheet?.files[0] ?? "");
  if (!response.ok) return refuse(await response.text());
  const { name, base64, notes } = await response.json();
  const href = URL.createObjectURL(new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]));
  element("a", { href, download: name }).click();
  byId("sent").replaceChildren(...notes.map((textContent) => element("li", { textContent })));
  byId("sent").hidden = false;
  say(notes[0]);
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  event.preventDefault();
  if (form.dataset.export) return inTurn(() => download(form));
  const fields = Object.fromEntries(new FormData(form, submitter));
  isWriting = isProse(document.activeElement);
  if (fields.kind === "comment") form.elements.comment.value = "";
  const isForClass = [form, submitter].some((it) => it?.hasAttribute("data-for-class"));
  inTurn(() => decide(form, fields, isForClass), `Not saved. ${STOPPED}`);
});

document.addEventListener("click", (event) => {
  const [button, link] = [event.target.closest("button"), event.target.closest("a")];
  // The second click of two would land on whatever has moved under the pointer.
  if (event.detail > 1 && (button?.form || button?.closest("dialog"))) return event.preventDefault();
  if (button?.closest("#confirm")) byId("confirm").close(button.value);
  if (!link || !/\/(index|students\/[^/]+)\.html$/.test(link.href) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const address = link.href;
  inTurn(() => visit(address));
});

/** Another tab, an editor or a regrade may have changed the marks. */
async function poll() {
  try {
    const version = await (await fetch(`${ROOT}version`)).text();
    if (version !== byId("toolbar").dataset.version && !pending && !isComposing) await (turn = turn.then(() => renew()).catch(() => {}));
  } catch {
    if (!byId("status").value.endsWith(STOPPED)) say(STOPPED, true);
  }
  setTimeout(poll, POLL_MS);
}

let isComposing = false;
for (const type of ["compositionstart", "compositionend"]) document.addEventListener(type, () => (isComposing = type.endsWith("start")));
addEventListener("popstate", () => location.pathname !== shownPath && inTurn(() => visit(location.href, true)));
setTimeout(poll, POLL_MS);
