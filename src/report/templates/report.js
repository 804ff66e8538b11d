// Sorting, searching and stepping. Students' text only ever becomes text nodes.
"use strict";

const WIDE = /([\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60])/;
const WORD = /[\p{L}\p{N}]+(?:\.\d+)?|#{1,9}|-(?=\d)/gu;
const LARGEST_ALIGNMENT = 4e6;

/** @param {string} id */
const byId = (id) => document.getElementById(id);

/** @param {Element} parent @param {string} text */
function appendText(parent, text) {
  text.split(WIDE).forEach((piece, index) => {
    if (index % 2) parent.append(Object.assign(document.createElement("span"), { className: "wide", textContent: piece }));
    else parent.append(piece);
  });
}

/** @param {HTMLTableElement} table */
function setUpTable(table) {
  const rows = [...table.tBodies[0].rows];
  const headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator(undefined, { numeric: true });
  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const number = (text) => (Number.isNaN(parseFloat(text)) ? -1 : parseFloat(text));
      const compare = heading.classList.contains("number") ? (a, b) => number(a) - number(b) : collator.compare;
      const keyed = rows.map((row) => [row.cells[column].textContent.trim(), row]);
      table.tBodies[0].append(...keyed.sort((a, b) => sign * compare(a[0], b[0])).map(([, row]) => row));
    });
  });
  const simplify = (text) => text.normalize().toLowerCase();
  const searchable = rows.map((row) => simplify(`${row.cells[0].textContent} ${row.dataset.faults}`));
  byId("search").addEventListener("input", ({ target }) => {
    const words = simplify(target.value).split(/\s+/);
    rows.forEach((row, index) => (row.hidden = !words.every((word) => searchable[index].includes(word))));
    byId("shown").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input")) return;
    event.preventDefault();
    byId("search").focus();
  });
  const openLinkedGroup = () => byId(decodeURIComponent(location.hash.slice(1)))?.setAttribute("open", "");
  addEventListener("hashchange", openLinkedGroup);
  openLinkedGroup();
}

/**
 * For each side, the indices of the items that the other side lacks.
 * @param {string[]} a @param {string[]} b @returns {Set<number>[]}
 */
function unmatched(a, b) {
  const differing = a.map((_, at) => at).filter((at) => a[at] !== b[at]);
  // Boards have their cells in the same places, and aligning them would pair up the wrong marks.
  if (a.length === b.length || a.length * b.length > LARGEST_ALIGNMENT) {
    return [new Set(differing), new Set(b.map((_, at) => at).filter((at) => a[at] !== b[at]))];
  }
  const longest = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--)
    for (let j = b.length - 1; j >= 0; j--)
      longest[i][j] = a[i] === b[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
  const sides = [new Set(), new Set()];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (i < a.length && a[i] === b[j]) [i, j] = [i + 1, j + 1];
    else if (j === b.length || (i < a.length && longest[i + 1][j] >= longest[i][j + 1])) sides[0].add(i++);
    else sides[1].add(j++);
  }
  return sides;
}

/**
 * The [start, end] ranges to highlight in each text: differing words or, if there are none, the
 * first character that differs, which is then likely to be one that cannot be seen.
 * @param {string[]} texts @returns {number[][][]}
 */
function differences(texts) {
  const words = texts.map((text) => [...text.matchAll(WORD)]);
  const sides = unmatched(...words.map((side) => side.map((word) => word[0])));
  const ranges = words.map((side, at) => [...sides[at]].map((index) => [side[index].index, side[index].index + side[index][0].length]));
  if (ranges.flat().length || texts[0] === texts[1]) return ranges;
  let same = 0;
  while (texts[0][same] === texts[1][same]) same++;
  return texts.map((text) => (same < text.length ? [[same, same + 1]] : []));
}

/** @param {Element} pane @param {string} text @param {number[][]} ranges @param {boolean} showSpaces */
function fill(pane, text, ranges, showSpaces) {
  const shape = (piece) => piece.replace(/ /g, "·").replace(/\u00a0/g, "⍽").replace(/\t/g, "→\t").replace(/\n/g, "↵\n");
  const plain = (piece) => appendText(pane, showSpaces ? shape(piece) : piece);
  pane.replaceChildren();
  let done = 0;
  for (const [start, end] of ranges) {
    plain(text.slice(done, start));
    appendText(pane.appendChild(document.createElement("mark")), shape(text.slice(start, end)));
    done = end;
  }
  plain(text.slice(done));
}

/** @param {object[]} exhibits */
function setUpPlayer(exhibits) {
  const [cases, frames] = [byId("case"), byId("frame")];
  const current = () => exhibits[cases.selectedIndex];

  function showFrame() {
    const { title, expected, actual } = current().frames[frames.selectedIndex];
    const texts = [expected, actual];
    const ranges = current().has_expected ? differences(texts) : [[], []];
    ["expected", "actual"].forEach((id, side) => fill(byId(id).lastElementChild, texts[side], ranges[side], byId("spaces").checked));
    const widest = Math.max(...texts.join("\n").split("\n").map((line) => line.length));
    byId("player").style.setProperty("--columns", widest);
    byId("frame-title").textContent = title;
    byId("previous").disabled = frames.selectedIndex === 0;
    byId("next").disabled = frames.selectedIndex === frames.length - 1;
  }

  function showCase(isWanted = () => false) {
    const exhibit = current();
    frames.replaceChildren(...exhibit.frames.map(({ step, title }) => new Option(step === null ? title : `${step}: ${title}`)));
    frames.selectedIndex = Math.max(0, exhibit.frames.findIndex(isWanted));
    for (const [id, text] of [["input", exhibit.input], ["errors", exhibit.errors]]) {
      byId(id).hidden = !text;
      fill(byId(id).lastElementChild, text ?? "", [], false);
    }
    byId("expected").hidden = !exhibit.has_expected;
    byId("ending").textContent = exhibit.ending;
    showFrame();
  }

  function step(by) {
    frames.selectedIndex = Math.min(frames.length - 1, Math.max(0, frames.selectedIndex + by));
    showFrame();
  }

  /** @param {HTMLElement} button */
  function showFinding({ dataset }) {
    cases.selectedIndex = exhibits.findIndex((exhibit) => exhibit.case === dataset.case);
    showCase((frame) => (dataset.file ? frame.title === dataset.file : String(frame.step) === dataset.step));
  }

  cases.append(...exhibits.map((exhibit) => new Option(exhibit.case)));
  cases.addEventListener("change", () => showCase());
  for (const control of [frames, byId("spaces")]) control.addEventListener("change", showFrame);
  byId("previous").addEventListener("click", () => step(-1));
  byId("next").addEventListener("click", () => step(1));
  document.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && !event.altKey && !event.metaKey && !event.target.matches?.("select")) step(by);
  });
  const buttons = [...document.querySelectorAll(".show")];
  for (const button of buttons) {
    button.addEventListener("click", () => {
      showFinding(button);
      byId("player").focus();
      byId("player").scrollIntoView();
    });
  }
  if (buttons.length) showFinding(buttons[0]);
  else showCase();
}

if (byId("marks")) setUpTable(byId("marks"));
if (byId("exhibits")) setUpPlayer(JSON.parse(byId("exhibits").textContent));
for (const line of document.querySelectorAll(".source li")) {
  const text = line.firstChild?.nodeValue ?? "";
  if (!WIDE.test(text)) continue;
  const aligned = document.createElement("span");
  appendText(aligned, text);
  line.firstChild.replaceWith(aligned);
}
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((details) => (details.open = true)));
