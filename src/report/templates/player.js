// A student's page: stepping through a run, expected beside actual.

const WIDE = /([\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60])/;
const WORD = /[\p{L}\p{N}]+(?:\.\d+)?|#{1,9}|-(?=\d)/gu;
const LARGEST_ALIGNMENT = 4e6;

/** @param {Element} parent @param {string} text */
function appendText(parent, text) {
  text.split(WIDE).forEach((piece, index) => {
    if (index % 2) parent.append(element("span", { className: "wide", textContent: piece }));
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

/** Makes a link of each line of the source that a traceback on the screen names. @param {Element} pane */
function linkLines(pane) {
  for (const node of textsIn(pane)) {
    const named = [...node.data.matchAll(/([\w.-]+\.\w+)(?::|", line )(\d+)/g)].filter(([, file, line]) => byId(`${file}:${line}`));
    for (const found of named.reverse()) {
      const text = node.splitText(found.index);
      text.splitText(found[0].length);
      text.replaceWith(element("a", { href: `#${found[1]}:${found[2]}`, textContent: found[0] }));
    }
  }
}

/** @param {Element} parent @returns {Text[]} */
function textsIn(parent) {
  return [...parent.childNodes].flatMap((node) => (node instanceof Text ? [node] : textsIn(node)));
}

/**
 * Fills both panes, and scrolls each to the line in `focus` or else to its first difference.
 * Beside a line in focus, other differences cost nothing and are not marked.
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
    const own = isPaired && isCompared && third === 1 ? differences(pair) : [[], []];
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

const player = { exhibits: [], isOfWording: false };
const currentExhibit = () => player.exhibits[byId("case").selectedIndex];

function showFrame() {
  const [exhibit, at] = [currentExhibit(), byId("frame").selectedIndex];
  const { title, expected, actual, focus, pictures, step } = exhibit.frames[at];
  const texts = [expected, actual];
  const widest = Math.max(...texts.join("\n").split("\n").map((line) => line.length));
  const hasFocus = (frame) => frame.focus.some((line) => line !== null);
  const mayCost = player.isOfWording || hasFocus(exhibit.frames[at]) || !exhibit.frames.some(hasFocus);
  byId("player").style.setProperty("--columns", widest);
  fillPanes(texts, player.isOfWording ? [null, null] : focus, exhibit.has_expected && mayCost);
  linkLines(byId("actual").lastElementChild);
  ["expected", "actual"].forEach((side, index) => {
    if (pictures[index]) byId(side).lastElementChild.replaceChildren(element("img", { src: `data:image/png;base64,${pictures[index]}`, alt: `The ${side} picture` }));
  });
  byId("frame-title").textContent = title;
  byId("ending").textContent = step !== null && (exhibit.frames[at + 1]?.step ?? null) === null ? exhibit.ending : "";
  byId("previous").disabled = at === 0;
  byId("next").disabled = at === exhibit.frames.length - 1;
}

function showCase(isWanted = (frame) => frame.pictures.some(Boolean) || frame.focus.some((line) => line !== null)) {
  const exhibit = currentExhibit();
  byId("frame").replaceChildren(...exhibit.frames.map(({ step, title }) => new Option(step === null ? title : `${step}: ${title}`)));
  byId("frame").selectedIndex = Math.max(0, exhibit.frames.findIndex(isWanted));
  byId("input").hidden = !exhibit.input;
  fill(byId("input").lastElementChild, exhibit.input ?? "", [], false);
  byId("errors").hidden = !exhibit.errors;
  byId("errors").querySelectorAll("pre").forEach((errors, index) => (errors.hidden = index !== byId("case").selectedIndex));
  byId("expected").hidden = !exhibit.has_expected;
  showFrame();
}

/** @param {number} by */
function step(by) {
  const frames = byId("frame");
  frames.selectedIndex = Math.min(frames.length - 1, Math.max(0, frames.selectedIndex + by));
  showFrame();
}

/** @param {HTMLElement} button */
function showFinding({ dataset }) {
  player.isOfWording = "wording" in dataset;
  byId("case").selectedIndex = player.exhibits.findIndex((exhibit) => exhibit.case === dataset.case);
  if (dataset.file) showCase((frame) => frame.title === dataset.file);
  else if (dataset.step) showCase((frame) => String(frame.step) === dataset.step);
  else showCase();
}

/** The reader's place is kept, unless an answer has changed the runs on show. */
function loadPlayer() {
  const fresh = JSON.parse(byId("exhibits").textContent);
  if (JSON.stringify(fresh) === JSON.stringify(player.exhibits)) {
    const shown = byId("frame").selectedIndex;
    return showCase((_, index) => index === shown);
  }
  player.exhibits = fresh;
  byId("case").replaceChildren(...fresh.map((exhibit) => new Option(exhibit.case)));
  const button = document.querySelector(".show:not([data-wording])") ?? document.querySelector(".show");
  if (button) showFinding(button);
  else showCase();
}

function alignSource() {
  for (const text of everyOne(".source li > code").flatMap(textsIn)) {
    if (!WIDE.test(text.data) || text.parentElement.matches(".wide")) continue;
    const aligned = document.createDocumentFragment();
    appendText(aligned, text.data);
    text.replaceWith(aligned);
  }
}

document.addEventListener("arrived", () => Object.assign(player, { exhibits: [], isOfWording: false }));
document.addEventListener("renewed", () => byId("exhibits") && loadPlayer());
document.addEventListener("renewed", alignSource);
document.addEventListener("change", ({ target }) => {
  if (target.matches("#frame, #spaces")) showFrame();
  if (target.id !== "case") return;
  player.isOfWording = false;
  showCase();
});
document.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && byId("player") && !event.altKey && !event.metaKey && !event.target.matches?.("select, form input")) step(by);
});
document.addEventListener("click", ({ target }) => {
  if (target.matches("#previous, #next")) step(target.id === "next" ? 1 : -1);
  if (!target.matches(".show, .play") || !byId("player")) return;
  showFinding(target);
  byId("player").focus();
  byId("player").scrollIntoView();
  (document.querySelector("#actual .focus") ?? document.querySelector("#expected .focus"))?.scrollIntoView({ block: "nearest" });
});
