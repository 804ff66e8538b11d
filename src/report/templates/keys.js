// Gives every control a key. No key decides about something that the reader has not picked.

const SHORTCUT = /^[npjkyxfgsmcldurh?]$/;
/** Keys that were typed while the page was busy. They are played, in order, on the page as it then is. */
const waitingKeys = [];
/** A sentence was just sent, so letters are more of it, and no commands, until Esc or a click. */
let isWriting = false;
/** The only question of the page as it was opened, which needs no picking. */
let loneQuestion;

/** @param {Element} field */
const isProse = (field) => field.matches("input:not(.points, [type=checkbox], [type=file])");
/** @param {Element} control */
const itemOf = (control) => control.closest("[data-item]");

function noteLoneQuestion() {
  loneQuestion = everyOne(".question").length === 1 ? document.querySelector(".question").id : undefined;
}

/** @param {HTMLElement} item */
function pick(item) {
  if (item.matches("details")) item.open = true;
  item.focus({ preventScroll: true });
  item.scrollIntoView({ block: "nearest" });
}

/** Questions come first, then faults, then criteria. @param {number} by */
function moveAmongItems(by) {
  const items = [...everyOne("[data-item]:not(.mark)"), ...everyOne(".mark")].filter((item) => item.checkVisibility());
  const at = items.indexOf(itemOf(document.activeElement));
  const item = items[at < 0 ? 0 : Math.min(items.length - 1, Math.max(0, at + by))];
  items[at]?.removeAttribute("open");
  if (item) pick(item);
}

/** The field of the picked criterion or fault, or of the one criterion that can be meant. */
function markField() {
  const picked = itemOf(document.activeElement)?.dataset.criterion;
  if (picked) return byId(`mark-${picked}`);
  const candidates = [everyOne(".unmarked").slice(0, 1), everyOne(".manual"), everyOne(".mark .points[value]"), everyOne(".mark .points")].find((it) => it.length);
  if (candidates.length === 1) return candidates[0];
  pick(itemOf(candidates[0]));
  refuse("Which criterion? Pick it with j and k, and press m again.");
}

/** The control for a key: that of the picked question or fault, or else the page's. @param {string} key */
function controlFor(key) {
  if (key === "m" && document.querySelector(".mark")) return markField();
  const all = everyOne("[data-key]").filter((control) => control.dataset.key.split(" ").includes(key));
  const current = itemOf(document.activeElement) ?? byId(loneQuestion);
  const own = all.find((control) => itemOf(control) === current || !itemOf(control));
  if (own || !all.length || key === "s") return own ?? all[0];
  say("Pick a question or a fault first, with j and k.");
}

/** @param {string} key */
function command(key) {
  if (key === "j" || key === "k") return moveAmongItems(key === "j" ? 1 : -1);
  const control = controlFor(key);
  if (control?.matches("input")) {
    control.focus();
    control.select();
  } else if (control) control.click();
  else if (key === "d" && document.querySelector(".unmarked, .question")) refuse("This still needs a mark or an answer.");
  else if (key === "d") inTurn(goOnward);
}

/** Does what the page itself has for a key, and says whether there was anything. @param {string} key */
function press(key) {
  const active = document.activeElement;
  if (key === "Escape") {
    isWriting = false;
    if (!active.matches("input, select")) return false;
    if (itemOf(active)) itemOf(active).focus();
    else active.blur();
    return true;
  }
  if (key === "Enter" && active.id === "line") {
    moveToLine();
    byId("line-comment").focus();
    return true;
  }
  const isInField = active.matches(".points") ? !"dmnp".includes(key) || active.value !== active.defaultValue : active.matches("select") || isProse(active);
  if (isInField || !SHORTCUT.test(key)) return false;
  if (isWriting) say("Press Esc before you use keys as commands again.");
  else command(key);
  return true;
}

/** What the browser would have done with a key in a field. @param {HTMLInputElement} field @param {string} key */
function typeInto(field, key) {
  if (key === "Enter") return field.form?.querySelector("button").click();
  if (key === "Tab") return field.nextElementSibling?.focus();
  const { selectionStart: start, selectionEnd: end } = field;
  if (key === "Backspace") field.setRangeText("", start === end ? Math.max(0, start - 1) : start, end, "end");
  else field.setRangeText(key, start, end, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function playWaitingKeys() {
  while (!pending && waitingKeys.length) {
    const key = waitingKeys.shift();
    if (!press(key) && document.activeElement.matches("input") && document.activeElement.selectionStart !== null) typeInto(document.activeElement, key);
  }
}

document.addEventListener("keydown", (event) => {
  const { key, repeat, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const wouldDecide = key === "Enter" || (/^[yxfgdur]$/.test(key) && !isProse(target));
  // A key that is held down decides once.
  if (repeat && wouldDecide) return event.preventDefault();
  if (byId("confirm").open) return;
  if (key === "Tab") isWriting = false;
  if (pending && !isProse(target) && /^(.|Enter|Backspace|Escape|Tab)$/u.test(key)) {
    event.preventDefault();
    waitingKeys.push(key);
  } else if (press(key)) event.preventDefault();
});
document.addEventListener("pointerdown", () => (isWriting = false));
document.addEventListener("arrived", noteLoneQuestion);
noteLoneQuestion();
