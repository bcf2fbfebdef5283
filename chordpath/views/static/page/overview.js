// The whole piece in one strip beneath the slider: its chords, sections, misses and loop.

const MARK_SHARE = 0.3; // of the strip's height, for verdicts or for unsure chords

function drawOverview() {
  const canvas = byId("overview");
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const x = (seconds) => (seconds / duration) * width;
  const fill = ({ start, end }, colour, top = 0, tall = height) => {
    pen.fillStyle = colour;
    pen.fillRect(x(start), top, x(end - start) + 0.5, tall); // the overlap hides seams
  };
  const mark = (span, colour) => fill(span, colour, (1 - MARK_SHARE) * height, height);

  for (const segment of segments) fill(segment, colourOf(written(segment)));
  if (reference) {
    const spans = segments.flatMap(verdictsOn);
    // From best to worst, so that a miss thinner than a pixel is not painted over.
    for (const [verdict, colour] of Object.entries(reference.colours)) {
      for (const span of spans) if (span.verdict === verdict) mark(span, colour);
    }
  } else {
    for (const segment of segments.filter(isUnsure)) mark(segment, "#0008");
  }
  pen.font = "bold 12px system-ui, sans-serif";
  pen.fillStyle = "#111";
  for (const { start, end, label } of data.sections) {
    if (x(end - start) < pen.measureText(label).width + 6) continue;
    pen.fillRect(x(start), 0, 1, height);
    pen.fillText(label, x(start) + 4, 13);
  }
  if (loopedBars) {
    const { start, end } = loopSpan();
    fill({ start: 0, end: start }, "#fffa");
    fill({ start: end, end: duration }, "#fffa");
  }
}

function showPosition() {
  Object.assign(byId("position"), { value: now(), ariaValueText: clockText(now()) });
  const text = `${clockText(now())} / ${clockText(duration)}`;
  if (byId("time").textContent !== text) byId("time").textContent = text;
}

byId("position").max = duration;
on("edited renamed looped", drawOverview);
on("moved", showPosition);
addEventListener("resize", drawOverview);
