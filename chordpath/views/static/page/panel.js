// The heading, and the panel of the current chord with its runners-up.

let panelShows = {};

function drawHeading() {
  const [shift, fret] = [transposition(), capo()];
  const [sounding, shapes] = [movedKey(data.key, shift), movedKey(data.key)];
  const facts = [...(sounding ? [`Key: ${sounding}`] : []), ...data.facts];
  byId("facts").replaceChildren(...facts.map((fact) => element("span", "", fact)));
  const way = `${shift > 0 ? "up" : "down"} ${counted(Math.abs(shift), "semitone")}`;
  const notices = [
    shift && `Transposed ${way}; the sound is not.`,
    fret && `Capo ${fret}: play these ${shapes} shapes as written.`,
    !segments.some(({ chord }) => chord) && "No chords found.",
  ];
  byId("notices").textContent = notices.filter(Boolean).join(" ");
}

/** A long name shrinks, because a clipped one would be another chord. */
function fitName(target, name) {
  target.textContent = name;
  target.style.setProperty("--letters", name.length);
  return target;
}

function showPanel() {
  const index = currentIndex();
  const segment = segments[index];
  const truth = reference?.spans[indexAt(reference.spans, now())];
  if (segment === panelShows.segment && truth === panelShows.truth) return;
  panelShows = { segment, truth };
  const chord = written(segment);
  fitName(byId("name"), nameOf(chord));
  byId("function").textContent = [segment.numeral, movedKey(segment.key)]
    .filter(Boolean)
    .join(" in ");
  byId("notes").textContent = placesOf(chord)
    .map((place) => notes[place].name)
    .join(" ");
  if (truth) showVerdict(segment, truth);
  byId("fingering").replaceChildren(...diagramOf(segment));
  showReadings(segment);
  byId("split").disabled = !beatsInside(segment.start, segment.end).length;
  byId("join").disabled = !index;
  byId("earlier").disabled = movedStart(index, -1) === undefined;
  byId("later").disabled = movedStart(index, 1) === undefined;
  byId("undo").disabled = !edits.done.length;
  byId("redo").disabled = !edits.undone.length;
}

function showVerdict(segment, truth) {
  const verdict = verdictOf(truth, segment.chord);
  const both = `${shownName(segment)} here, ${truthName(truth, segment.key)} in the reference`;
  byId("verdict").textContent = truth.scored
    ? `${both}: ${verdict}`
    : "Not scored: the reference names no chord here";
  byId("verdict").style.borderColor = reference.colours[verdict];
}

/** The decoder's readings, after the user's own chord if that is none of them. */
function choicesFor({ chord, readings }) {
  const listed = readings.some(([reading]) => sameChord(reading, chord));
  return listed ? readings : [[chord, null], ...readings.slice(0, 3)];
}

function showReadings(segment) {
  const readings = byId("readings");
  const focused = [...readings.querySelectorAll("button")].indexOf(document.activeElement);
  byId("readings-title").textContent = segment.corrected
    ? "Corrected by you"
    : segment.given
      ? "From your labels"
      : `Confidence${segment.readings.length > 1 ? " and runners-up" : ""}`;
  readings.replaceChildren(...choicesFor(segment).map((choice) => readingCard(segment, ...choice)));
  readings.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}

function readingCard(segment, chord, share) {
  const name = shownName({ ...segment, chord });
  const hear = element("button", "hear", fitName(element("b", ""), name));
  hear.title = `Hear ${name}`;
  hear.addEventListener("click", () => audition(chord));
  const current = sameChord(chord, segment.chord);
  const verb = !current ? "Use" : segment.corrected || segment.given ? "✓" : "Keep";
  const use = element(
    "button",
    "use",
    element("small", "", share === null ? "" : percent(share)),
    verb,
  );
  use.ariaLabel = `${current ? "Keep" : "Use"} ${name}${share === null ? "" : `, ${percent(share)}`}`;
  use.style.setProperty("--share", percent(share ?? 0));
  use.addEventListener("click", () => chooseAndHear(currentIndex(), chord));
  const card = element("div", current ? "reading chosen" : "reading", hear, use);
  card.style.flexGrow = Math.max(name.length, 7);
  return card;
}

function chooseAndHear(index, chord) {
  choose(index, chord);
  announce(`Now ${shownName(segments[index])}`);
  if (clock.paused) audition(chord);
}

on("edited renamed", () => {
  panelShows = {};
  drawHeading();
});
on("edited renamed moved", showPanel);
