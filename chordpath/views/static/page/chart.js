// The chart, written out in full. Each chord is a button as wide as its share of the bar.

// A chord that spills this little over a barline is written only in its own bar.
const SPILL_BEATS = 0.55;
const MANY_LINES = 100; // beyond this, the browser lays out only those in view
const LONG_NAME = 8; // letters; on a phone, a line with such a name has two bars to a row

const barElements = bars.map((bar, index) => {
  const made = element("div", "bar");
  made.dataset.index = index;
  return made;
});
let currentCell = null;

function drawLines() {
  const lines = data.lines.map(({ section, first, stop }) => {
    const line = element("div", "line", ...barElements.slice(first, stop));
    return section ? [element("h2", "", section), line] : [line];
  });
  for (const line of lines) byId("chart").append(...line);
  byId("chart").classList.toggle("barred", data.barred);
  byId("chart").classList.toggle("lengthy", lines.length > MANY_LINES);
}

function drawBars(start = 0, end = duration) {
  // The bar after may have to name a key again.
  const last = Math.min(indexAt(bars, end) + 1, bars.length - 1);
  for (let index = indexAt(bars, start); index <= last; index++) drawBar(index);
}

function drawBar(index) {
  const bar = bars[index];
  const beatCount = Math.max(within(beats, bar.start, bar.end).length, 2); // so no bar is empty
  const spill = (SPILL_BEATS * (bar.end - bar.start)) / beatCount;
  const length = ({ start, end }) => end - start;
  const pieces = within(segments, bar.start, bar.end).map((segment) => {
    const [start, end] = [Math.max(segment.start, bar.start), Math.min(segment.end, bar.end)];
    return { ...segment, start, end, segment, held: segment.start < bar.start - spill };
  });
  const own = pieces.filter(
    (piece) => length(piece) > Math.min(spill, length(piece.segment) / 2.1),
  );
  const cells = own.map((piece) => cell(piece, length(piece) / length(bar), own.length > 1));
  const marks = [bar.metre, ...own.filter(({ held }) => !held).map(newKey)].filter(Boolean);
  const label = element("small", "", bar.label, ...marks.map((mark) => element("b", "", mark)));
  barElements[index].replaceChildren(label, element("div", "", ...cells));
}

function newKey({ segment }) {
  if (!segment.chord || !segment.key) return "";
  let index = indexAt(segments, segment.start) - 1;
  while (index >= 0 && !(segments[index].chord && segments[index].key)) index--;
  return segment.key === (segments[index]?.key ?? data.key) ? "" : movedKey(segment.key);
}

function cell(piece, share, withBeats) {
  const words = element("span", "", element("b", "", shownName(piece)));
  if (piece.numeral) words.append(element("small", "numeral", piece.numeral));
  const misses = missesOn(piece);
  const truths = new Set(misses.map(({ truth }) => truthName(truth, piece.key)));
  if (truths.size) words.append(element("small", "truth", `≠ ${[...truths].join(" ")}`));
  const dots = withBeats && data.barred ? beatsInside(piece.start, piece.end) : [];
  const button = element("button", "chord", words, ...dots.map(() => element("i", "")));
  const missed = misses.length > 0;
  const states = { held: piece.held, unsure: isUnsure(piece), corrected: piece.corrected, missed };
  for (const [state, holds] of Object.entries(states)) button.classList.toggle(state, holds);
  button.classList.toggle("long", shownName(piece).length >= LONG_NAME);
  if (missed) button.style.setProperty("--misses", missStripes(piece, misses));
  button.style.flexGrow = 100 * share;
  return Object.assign(button, { tabIndex: -1, piece });
}

/** A gradient with each miss in its place, so that a late change does not look like a wrong bar. */
function missStripes(piece, misses) {
  const place = (seconds) => percent((seconds - piece.start) / (piece.end - piece.start));
  const stripe = ({ start, end, verdict }) =>
    `transparent ${place(start)}, ${reference.colours[verdict]} 0 ${place(end)}, transparent 0`;
  return `linear-gradient(90deg, ${misses.map(stripe).join(", ")})`;
}

function cellNow() {
  const [segment, index] = [segments[currentIndex()], indexAt(bars, now())];
  const near = [index, index + 1, index - 1].flatMap((at) => [
    ...(barElements[at]?.querySelectorAll(".chord") ?? []),
  ]);
  return near.find(({ piece }) => piece.segment === segment) ?? near[0];
}

function followChart(sought) {
  const [before, after] = [currentCell, cellNow()];
  if (after !== before) {
    currentCell = after;
    // Only the current chord is a tab stop, so that Tab gets past a long chart.
    if (before) Object.assign(before, { ariaCurrent: null, tabIndex: -1 });
    Object.assign(after, { ariaCurrent: "true", tabIndex: 0 });
    if (document.activeElement === before) after.focus({ preventScroll: true });
  }
  // Someone who has scrolled away during play is left there.
  const playedOn = after !== before && !clock.paused && before?.isConnected && isInView(before);
  if ((sought || playedOn) && !isInView(after, playedOn ? after.offsetHeight : 0)) {
    scrollBy(0, after.closest(".bar").getBoundingClientRect().top - coveredPixels() - 16);
  }
}

/** How much of the window's top the player hides: none of it, when it stands beside the chart. */
function coveredPixels() {
  const player = byId("player").getBoundingClientRect();
  return player.right > byId("chart").getBoundingClientRect().left + 1 ? player.height : 0;
}

function isInView(button, marginBelow = 0) {
  const { top, bottom } = button.getBoundingClientRect();
  return top >= coveredPixels() && bottom + marginBelow <= innerHeight;
}

function markLoop() {
  const [first, last] = loopedBars ?? [];
  barElements.forEach((bar, index) =>
    bar.classList.toggle("looped", index >= first && index <= last),
  );
}

drawLines();
on("edited renamed", drawBars);
on("edited renamed moved", (sought) => followChart(sought === true));
on("looped", markLoop);
