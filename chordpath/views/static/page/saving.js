// Label files of the corrected chords: in seconds, and at the music's pitch whatever is shown.

const isOwn = ({ corrected, given }) => corrected || given;

// X is time of which the file says nothing: --labels keeps the analysis, and --pin leaves it free.
const LABELLERS = {
  corrections: (segment) => (isOwn(segment) ? harteLabel(segment.chord) : "X"),
  chords: (segment) => harteLabel(segment.chord),
};

function labelFile(labelOf) {
  const rows = [];
  for (const segment of segments) {
    const label = labelOf(segment);
    if (rows.at(-1)?.label === label) rows.at(-1).end = segment.end;
    else rows.push({ start: segment.start, end: segment.end, label });
  }
  return rows.map(({ start, end, label }) => `${start}\t${end}\t${label}\n`).join("");
}

function download(kind) {
  const file = new Blob([labelFile(LABELLERS[kind])], { type: "application/octet-stream" });
  const link = element("a", "");
  Object.assign(link, {
    href: URL.createObjectURL(file),
    download: data.saving[kind].name,
  }).click();
  unsaved = false;
  announce(`Saved ${link.download}`);
}

function openSaving() {
  const count = segments.filter(isOwn).length;
  byId("correction-count").textContent = counted(count, "chord");
  byId("save-corrections").disabled = !count;
  byId("saving").showModal();
}

for (const [kind, { name, commands }] of Object.entries(data.saving)) {
  byId(`save-${kind}`).textContent = `Save ${name}`;
  byId(`save-${kind}`).addEventListener("click", () => download(kind));
  byId(`${kind}-commands`).append(...commands.map((command) => element("code", "", command)));
}
