// Fingerings for the current chord and for all that are used. Python has drawn them already.

let drawings = {}; // SVG by instrument, quality, bass and root, once they are unpacked

/** A figure, or none. A piano has no capo, so it is shown the chord that sounds. */
function diagramOf(segment, alwaysNamed = false) {
  const instrument = byId("instrument").value;
  const wanted = written(segment, transposition() - (instrument === "piano" ? 0 : capo()));
  const shapes = wanted && drawings[instrument]?.[wanted[1]];
  if (!shapes) return [];
  // An unusual bass has no drawing of its own, and the caption then says which chord this is.
  const drawn = shapes[pitchClass(wanted[2])] ? wanted : [wanted[0], wanted[1], 0];
  const svg = shapes[pitchClass(drawn[2])][pitchClass(drawn[0])];
  if (!svg) return [];
  const name = nameOf(drawn);
  const named = alwaysNamed || name !== shownName(segment);
  const figure = element("figure", "", element("figcaption", "", named ? name : ""));
  figure.insertAdjacentHTML("beforeend", svg);
  if (instrument === "piano") figure.lastChild.ariaLabel = `keys of ${name}`;
  return [figure];
}

function drawDiagrams() {
  const used = new Map(segments.map((segment) => [shownName(segment), segment]));
  const figures = [...used.values()].flatMap((segment) => diagramOf(segment, true));
  const distinct = new Map(figures.map((figure) => [figure.firstChild.textContent, figure]));
  byId("diagrams").replaceChildren(...distinct.values());
}

async function unpackDrawings() {
  const packed = new Blob([decodeBase64(byId("drawings").textContent)]).stream();
  drawings = await new Response(packed.pipeThrough(new DecompressionStream("deflate"))).json();
  drawDiagrams();
  byId("fingering").replaceChildren(...diagramOf(segments[currentIndex()]));
}

on("edited renamed", drawDiagrams);
unpackDrawings();
