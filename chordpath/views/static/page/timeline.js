// The scrolling timeline. Only what is near the view is drawn, so a long piece costs no more.

const TYPICAL_CHORD_PIXELS = 100;
const MOST_PIXELS_A_SECOND = 150;
const LETTER_WIDTH = 0.68; // of the font's size
const FONT_PIXELS = { least: 8, most: 14 };
const TURNING_POINT = 0.8; // of the view's width

const timeline = byId("timeline");
const pixelsAt = (seconds) => (seconds / duration) * byId("tracks").clientWidth;
let drawnSpan = { start: 0, end: 0 };
let playheadSeconds = 0;

/** A name shrinks to fit or is left out, because a clipped one would be another chord. */
function block({ start, end }, colour, title, text = title) {
  const size = (pixelsAt(end - start) - 6) / (LETTER_WIDTH * text.length);
  const span = Object.assign(element("span", "", size >= FONT_PIXELS.least ? text : ""), { title });
  if (size < FONT_PIXELS.most) span.style.fontSize = `${size}px`;
  span.style.left = `${(100 * start) / duration}%`;
  span.style.width = `${(100 * (end - start)) / duration}%`;
  span.style.backgroundColor = colour;
  return span;
}

function segmentBlock(segment) {
  const span = block(segment, colourOf(written(segment)), shownName(segment));
  span.style.setProperty("--confidence", percent(confidenceOf(segment) ?? 0));
  return span;
}

function truthBlock(truth) {
  const { key } = segments[indexAt(segments, truth.start)];
  const unscored = reference.colours["not scored"];
  const colour = truth.scored ? colourOf(written({ ...truth, key })) : unscored;
  return block(truth, colour, truthName(truth, key));
}

function secondsInView() {
  const start = (timeline.scrollLeft / pixelsAt(duration)) * duration;
  return { start, end: start + (timeline.clientWidth / pixelsAt(duration)) * duration };
}

function drawTimeline() {
  const { start, end } = secondsInView();
  drawnSpan = { start: 2 * start - end, end: 2 * end - start };
  const near = within(segments, drawnSpan.start, drawnSpan.end);
  byId("found").replaceChildren(...near.map(segmentBlock));
  if (!reference) return;
  const verdictBlock = (span) => block(span, reference.colours[span.verdict], span.verdict, "");
  byId("verdicts").replaceChildren(...near.flatMap(verdictsOn).map(verdictBlock));
  const truths = within(reference.spans, drawnSpan.start, drawnSpan.end);
  byId("truths").replaceChildren(...truths.map(truthBlock));
}

function drawIfUncovered() {
  const { start, end } = secondsInView();
  if (start < drawnSpan.start || end > drawnSpan.end) drawTimeline();
}

/**
 * Turning a page at a time leaves the chords still enough to read and to click. It turns only as
 * the playhead leaves the view, so someone who has scrolled away is not pulled back.
 */
function followPlayhead(sought) {
  const place = (seconds) => (pixelsAt(seconds) - timeline.scrollLeft) / timeline.clientWidth;
  const [before, after] = [playheadSeconds, (playheadSeconds = now())].map(place);
  const leaves = (edge) => before >= 0 && before <= edge && (after < 0 || after > edge);
  if (sought ? after < 0 || after > 1 : leaves(1) || (!clock.paused && leaves(TURNING_POINT))) {
    timeline.scrollLeft = pixelsAt(playheadSeconds) - timeline.clientWidth / 10;
    drawIfUncovered();
  }
  const left = Math.min(pixelsAt(playheadSeconds), pixelsAt(duration) - 2);
  byId("playhead").style.transform = `translateX(${left}px)`;
}

{
  const lengths = found.map(({ start, end }) => end - start).sort((a, b) => a - b);
  const scale = Math.min(TYPICAL_CHORD_PIXELS / lengths[lengths.length >> 1], MOST_PIXELS_A_SECOND);
  byId("tracks").style.minWidth = `${duration * scale}px`;
}
on("edited renamed", drawTimeline);
on("moved", followPlayhead);
timeline.addEventListener("scroll", drawIfUncovered);
addEventListener("resize", drawIfUncovered);
