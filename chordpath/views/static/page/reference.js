// The chords as they now stand, against the reference. comparison.py defines the verdicts.

const MISSES = ["same root", "miss"];
// A shorter disagreement is about the moment of a change, and not about the chord.
const SHORTEST_MISS_SECONDS = 0.3;

const { reference } = data; // null, or gap-free spans with a summary and the verdicts' colours

function verdictOf(truth, chord) {
  if (!truth.scored) return "not scored";
  if (!truth.chord || !chord) return truth.chord === chord ? "same chord" : "miss";
  if (pitchClass(truth.chord[0]) !== pitchClass(chord[0])) return "miss";
  const [ours, theirs] = [qualities[chord[1]], qualities[truth.chord[1]]];
  if (ours.sound === theirs.sound) return "same chord";
  return ours.triad === theirs.triad ? "same triad" : "same root";
}

/** A segment, or a part of one, cut wherever the reference changes. */
function verdictsOn({ start, end, chord }) {
  if (!reference) return [];
  return within(reference.spans, start, end).map((truth) => ({
    start: Math.max(start, truth.start),
    end: Math.min(end, truth.end),
    truth,
    verdict: verdictOf(truth, chord),
  }));
}

function missesOn(segment) {
  const shortest = Math.min(SHORTEST_MISS_SECONDS, (segment.end - segment.start) / 2);
  const counts = ({ start, end, verdict }) => MISSES.includes(verdict) && end - start >= shortest;
  return verdictsOn(segment).filter(counts);
}

const truthName = ({ chord, scored }, key) => (scored ? shownName({ chord, key }) : "not scored");

function drawLegend() {
  const before = segments.some((segment) => segment.corrected) ? ", before your corrections" : "";
  byId("score").textContent = `Against the reference${before}: ${reference.summary}`;
  const entries = Object.entries(reference.colours).map(([verdict, colour]) => {
    const entry = element("span", "", verdict);
    entry.style.borderColor = colour;
    return entry;
  });
  byId("colours").replaceChildren(...entries);
}

if (reference) on("edited", drawLegend);
for (const part of document.querySelectorAll(".compared")) part.hidden = !reference;
