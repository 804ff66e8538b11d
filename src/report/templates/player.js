// A student's page: stepping through a run, expected beside actual.

const WIDE = /([\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60])/;
const WORD = /[\p{L}\p{N}]+(?:\.\d+)?|#{1,9}|-(?=\d)/gu;
const LARGEST_ALIGNMENT = 4e6;

/** @param {Element} parent @param {string} text */
function appendText(parent, text) {
  text.split(WIDE).forEach((piece, index) => {
    if (index % 2) parent.append(Object.assign(document.createElement("span"), { className: "wide", textContent: piece }));
    else parent.append(piece);
  });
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

/**
 * A text in three: what comes before a line, the line, and what follows.
 * @param {string} text @param {number | null} line @returns {string[]}
 */
function around(text, line) {
  if (line === null) return [text, "", ""];
  const lines = text.split(/(?<=\n)/);
  return [lines.slice(0, line).join(""), lines[line] ?? "", lines.slice(line + 1).join("")];
}

/**
 * Fills both panes, and scrolls each to the line in `focus` or else to its first difference.
 * @param {string[]} texts @param {(number | null)[]} focus @param {boolean} isCompared
 */
function fillPanes(texts, focus, isCompared) {
  const isPaired = !focus.includes(null);
  const panes = ["expected", "actual"].map((id) => byId(id).lastElementChild);
  const thirds = texts.map((text, side) => around(text, focus[side]));
  const whole = isPaired || !isCompared ? null : differences(texts);
  panes.forEach((pane) => pane.replaceChildren());
  const done = [0, 0];
  for (const third of [0, 1, 2]) {
    const pair = thirds.map((pieces) => pieces[third]);
    const own = isPaired && isCompared ? differences(pair) : [[], []];
    panes.forEach((pane, side) => {
      const [from, to] = [done[side], done[side] + pair[side].length];
      const inside = whole?.[side].filter(([start]) => start >= from && start < to).map((range) => range.map((at) => at - from));
      const piece = pane.appendChild(Object.assign(document.createElement("span"), { className: third === 1 && pair[side] ? "focus" : "" }));
      fill(piece, pair[side], inside ?? own[side], byId("spaces").checked);
      done[side] = to;
    });
  }
  for (const pane of panes) {
    const centre = pane.querySelector(".focus") ?? pane.querySelector("mark");
    pane.scrollTop = (centre?.offsetTop ?? 0) - pane.clientHeight / 2;
  }
}

function setUpPlayer() {
  const [cases, frames] = [byId("case"), byId("frame")];
  let exhibits = [];
  let isOfWording = false;
  const current = () => exhibits[cases.selectedIndex];

  function showFrame() {
    const { title, expected, actual, focus, pictures } = current().frames[frames.selectedIndex];
    const texts = [expected, actual];
    const widest = Math.max(...texts.join("\n").split("\n").map((line) => line.length));
    byId("player").style.setProperty("--columns", widest);
    fillPanes(texts, isOfWording ? [null, null] : focus, current().has_expected);
    ["expected", "actual"].forEach((side, index) => {
      const picture = pictures[index] && Object.assign(new Image(), { src: `data:image/png;base64,${pictures[index]}`, alt: `The ${side} picture` });
      if (picture) byId(side).lastElementChild.replaceChildren(picture);
    });
    byId("frame-title").textContent = title;
    byId("previous").disabled = frames.selectedIndex === 0;
    byId("next").disabled = frames.selectedIndex === frames.length - 1;
  }

  function showCase(isWanted = () => false) {
    const exhibit = current();
    frames.replaceChildren(...exhibit.frames.map(({ step, title }) => new Option(step === null ? title : `${step}: ${title}`)));
    frames.selectedIndex = Math.max(0, exhibit.frames.findIndex(isWanted));
    byId("input").hidden = !exhibit.input;
    fill(byId("input").lastElementChild, exhibit.input ?? "", [], false);
    byId("errors").hidden = !exhibit.errors;
    byId("errors").querySelectorAll("pre").forEach((errors, index) => (errors.hidden = index !== cases.selectedIndex));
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
    isOfWording = "wording" in dataset;
    cases.selectedIndex = exhibits.findIndex((exhibit) => exhibit.case === dataset.case);
    showCase((frame) => (dataset.file ? frame.title === dataset.file : String(frame.step) === dataset.step));
  }

  /** The reader's place is kept, unless an answer has changed the runs on show. */
  function load() {
    const fresh = JSON.parse(byId("exhibits").textContent);
    if (JSON.stringify(fresh) === JSON.stringify(exhibits)) {
      const shown = frames.selectedIndex;
      return showCase((_, index) => index === shown);
    }
    exhibits = fresh;
    cases.replaceChildren(...exhibits.map((exhibit) => new Option(exhibit.case)));
    const button = document.querySelector(".show:not([data-wording])") ?? document.querySelector(".show");
    if (button) showFinding(button);
    else showCase();
  }

  cases.addEventListener("change", () => {
    isOfWording = false;
    showCase();
  });
  for (const control of [frames, byId("spaces")]) control.addEventListener("change", showFrame);
  byId("previous").addEventListener("click", () => step(-1));
  byId("next").addEventListener("click", () => step(1));
  document.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && !event.altKey && !event.metaKey && !event.target.matches?.("select, form input")) step(by);
  });
  document.addEventListener("click", ({ target }) => {
    if (!target.matches(".show")) return;
    showFinding(target);
    byId("player").focus();
    byId("player").scrollIntoView();
    (document.querySelector("#actual .focus") ?? document.querySelector("#expected .focus"))?.scrollIntoView({ block: "nearest" });
  });
  document.addEventListener("renewed", load);
  load();
}

function alignSource() {
  for (const line of document.querySelectorAll(".source li")) {
    const text = line.firstChild?.nodeValue ?? "";
    if (!WIDE.test(text)) continue;
    const aligned = document.createElement("span");
    appendText(aligned, text);
    line.firstChild.replaceWith(aligned);
  }
}

if (byId("exhibits")) setUpPlayer();
alignSource();
document.addEventListener("renewed", alignSource);
