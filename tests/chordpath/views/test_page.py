"""The page, in a real headless Chromium."""

import io
from dataclasses import replace

import av
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import chordpath
from chordpath import Chord
from chordpath.result import public
from chordpath.views.recording import playable
from small_songs import midi_song, run, write_song
from sounds import RATE, progression, write_wav

NASTY = "<img src=x onerror=alert(1)><!--<script>$sound ${a} &amp; \"'"
# Listens to everything that is sent to the speakers, and names the strongest pitch classes.
EARS = """
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (target) {
  if (target instanceof AudioDestinationNode) {
    window.ear = new AnalyserNode(this.context, { fftSize: 8192, smoothingTimeConstant: 0 });
    connect.call(this, ear);
  }
  return connect.call(this, target);
};
window.heard = (count) => {
  if (!window.ear) return "";
  const decibels = new Float32Array(ear.frequencyBinCount);
  ear.getFloatFrequencyData(decibels);
  const energy = Array(12).fill(0);
  for (let bin = 35; bin < 100; bin++) {
    const pitch = 69 + 12 * Math.log2((bin * ear.context.sampleRate) / ear.fftSize / 440);
    energy[Math.round(pitch) % 12] += 10 ** (decibels[bin] / 10);
  }
  if (Math.max(...energy) < 1e-7) return "";
  const strongest = [...energy.keys()].sort((a, b) => energy[b] - energy[a]).slice(0, count);
  return strongest.sort((a, b) => a - b).join(" ");
};
"""


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens an analysis's page. Any error, dialog or request for another file fails the test."""
    context, troubles, path = browser.new_context(offline=True), [], tmp_path / "page.html"

    def open_page(analysis=None, size=(1000, 800), **choices):
        if analysis:
            analysis.view(path, **choices)
        page = context.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.add_init_script(EARS)
        for event in ("pageerror", "dialog"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.on("console", lambda message: message.type == "error" and troubles.append(message))
        own = (path.as_uri(), "blob:")
        page.on("request", lambda request: request.url.startswith(own) or troubles.append(request))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert not troubles


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """C, Am, F and G, a second and a half each, four times over."""
    path = write_wav(tmp_path_factory.mktemp("page") / "take.wav", progression((1.5,) * 16))
    return chordpath.analyze(path, model="textbook")


def notes(tmp_path, names="C F G C"):
    return chordpath.analyze(write_song(tmp_path / "song.mid", names), model="textbook")


def is_at(page, name):
    expect(page.locator("#name")).to_have_text(name)
    expect(page.locator("#chart [aria-current] b")).to_have_text(name)


def hears(page, pitch_classes):
    count = len(pitch_classes.split())
    page.wait_for_function("([count, notes]) => heard(count) === notes", arg=[count, pitch_classes])


def audio(page, attribute):
    return page.locator("audio").evaluate(f"audio => audio.{attribute}")


def encode(path, samples, codec, *, late=0, video=False):
    with av.open(path, "w") as file:
        if video:
            picture = file.add_stream("mpeg4", 10, width=16, height=16)
        stream = file.add_stream(codec, 48_000, layout="mono")
        file.metadata["comment"] = "private words"
        if video:
            file.mux(picture.encode(av.VideoFrame(16, 16, "yuv420p")) + picture.encode(None))
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate, frame.pts = RATE, late * RATE
        file.mux(stream.encode(frame) + stream.encode(None))
    return path


def test_it_plays_the_recording_follows_it_and_seeks_on_a_click(show, recording):
    page = show(recording)
    page.locator("#chart button", has_text="F").first.click()
    is_at(page, "F")
    assert audio(page, "currentTime") == pytest.approx(3, abs=0.2)
    page.get_by_role("button", name="Play").click()
    is_at(page, "G")
    assert audio(page, "currentTime") > 4.3
    page.get_by_role("button", name="Pause").click()
    page.locator("#found span", has_text="Am").first.click()
    is_at(page, "Am")
    assert audio(page, "paused")
    assert audio(page, "currentTime") == pytest.approx(2.25, abs=0.2)


def test_it_sounds_the_notes_and_stops_at_the_end(show, tmp_path):
    page = show(notes(tmp_path, "F F F G G G"))
    page.keyboard.press("Space")
    hears(page, "0 5 9")
    page.keyboard.press("ArrowRight")
    hears(page, "2 7 11")
    page.locator("#position").fill("11.9")
    expect(page.locator("#play")).to_have_text("Play")
    hears(page, "")


def test_without_music_it_sounds_the_chords_at_the_musics_pitch(show):
    page = show(chordpath.analyze(midi_song("D D D G"), model="textbook"), capo=2)
    is_at(page, "C")
    expect(page.get_by_label("Music")).to_be_hidden()
    page.keyboard.press("Space")
    hears(page, "2 6 9")


def test_everything_works_by_keyboard(show, recording):
    page = show(recording)
    for key, name in [("ArrowRight", "Am"), ("ArrowRight", "F"), ("ArrowLeft", "Am")]:
        page.keyboard.press(key)
        is_at(page, name)
    expect(page.get_by_role("status")).to_contain_text("Am at 0:01, confidence")
    for key in ("m", "c", "l", "Space"):
        page.keyboard.press(key)
    hears(page, "0 4 9")
    assert audio(page, "muted")
    page.wait_for_function("() => document.querySelector('audio').currentTime > 2.4")
    page.wait_for_function("() => document.querySelector('audio').currentTime < 2.2")  # the loop
    page.keyboard.press("Space")
    page.keyboard.press("Home")
    is_at(page, "C")
    stops = []
    while "SUMMARY" not in stops:
        page.keyboard.press("Tab")
        stops.append(page.evaluate("document.activeElement.id || document.activeElement.tagName"))
        if stops[-1] == "next":
            page.keyboard.press("Space")  # presses the button, and does not play
    is_at(page, "Am")
    assert audio(page, "paused")
    controls = "play previous next position music chords loop speed BUTTON SUMMARY"
    assert stops[stops.index("play") :] == controls.split()


def test_an_unsure_chord_is_found_and_its_runners_up_can_be_heard(show, tmp_path):
    song = notes(tmp_path)
    segments = [replace(segment, confidence=0.9) for segment in song.segments]
    segments[2] = replace(segments[2], confidence=0.55, runners_up=((Chord.parse("Em"), 0.3),))
    page = show(public(song, segments=tuple(segments)))
    expect(page.locator("#chart .unsure b")).to_have_text(["G"])
    page.keyboard.press("u")
    expect(page.locator("#readings button")).to_have_text(["G55%", "Em30%"])
    page.keyboard.press("2")
    hears(page, "4 7 11")


@pytest.mark.parametrize("size", [(320, 640), (740, 360)])
def test_it_fits_a_phone_and_keeps_the_chord_in_sight(show, tmp_path, size):
    labels = tmp_path / "crowded.lab"
    names = ["F#m7b5/C", "Bbmaj7/D", "C#dim7", "G7sus4"] * 80
    labels.write_text("".join(f"{i / 4} {(i + 1) / 4} {name}\n" for i, name in enumerate(names)))
    song = public(notes(tmp_path, "C G " * 20).with_labels(labels), title="W" * 80)
    page = show(song, size, reference=labels)
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
    assert page.locator("#play").bounding_box()["height"] >= 44
    page.locator("#chart button").nth(40).click()
    for _ in range(3):
        page.keyboard.press("Shift+ArrowRight")
    current = page.locator("#chart [aria-current]")
    assert page.locator("#name").evaluate("name => name.scrollWidth <= name.clientWidth")
    expect(current).to_be_in_viewport(ratio=0.9)
    player = page.locator("#player").bounding_box()
    assert current.bounding_box()["y"] >= player["y"] + player["height"]


def test_titles_and_file_names_stay_text(show, tmp_path):
    song = public(notes(tmp_path), title=f"</title></script>{NASTY}")
    page = show(song)
    assert page.title() == page.locator("h1").text_content() == song.title
    is_at(page, "C")
    named = write_song(tmp_path / f"{NASTY}.mid")
    assert run("view", named, "-o", tmp_path / "page.html").exit_code == 0
    assert show().locator("h1").text_content() == NASTY


def test_the_command_shows_labels_against_a_reference_without_the_music(show, recording, tmp_path):
    (labels := tmp_path / "mine.lab").write_text("0 3 C\n3 6 G\n")
    (reference := tmp_path / "truth.lab").write_text("0 1.5 C\n1.5 3 Am\n3 4.5 G7\n4.5 6 X\n")
    arguments = ["--labels", labels, "--reference", reference, "--no-music"]
    assert run("view", recording.source, "-o", tmp_path / "page.html", *arguments).exit_code == 0
    page = show()
    expect(page.locator("#readings-title")).to_have_text("From your labels")
    expect(page.locator("#legend")).to_contain_text("majmin 66.7%")
    verdicts = page.locator("#verdicts span").evaluate_all("spans => spans.map(s => s.title)")
    assert verdicts == ["same chord", "miss", "same triad"]
    assert not page.locator("#sound").text_content()


def test_silence_makes_a_page(show):
    page = show(chordpath.analyze((np.zeros(RATE), RATE)))
    for key in ("ArrowRight", "Shift+ArrowLeft", "u", "1", "Space"):
        page.keyboard.press(key)
    expect(page.locator("#name")).to_have_text("N.C.")
    expect(page.locator("header")).to_contain_text("No chords found.")


@pytest.mark.parametrize(
    ("name", "codec", "late", "media_type"),
    [
        ("a.mp3", "libmp3lame", 0, "audio/mp4"),
        ("a.opus", "libopus", 0, "audio/webm"),
        ("a.mp4", "aac", 0, "audio/mp4"),
        ("a.mkv", "aac", 2, "audio/mpeg"),  # the sound starts after the picture
        ("a.flac", "flac", 0, "audio/mpeg"),
    ],
)
def test_any_recording_plays_in_time_without_its_tags(
    show, tmp_path, name, codec, late, media_type
):
    samples = np.append(np.zeros(RATE, np.float32), progression((1, 1)))
    path = encode(tmp_path / name, samples, codec, late=late, video=codec == "aac")
    analysis = chordpath.analyze(path, model="textbook")
    sound = playable(path, analysis.duration)
    assert sound.media_type == media_type
    assert b"private words" not in sound.data
    with av.open(io.BytesIO(sound.data)) as file:
        assert len(file.streams) == 1
        onset = next(f.time for f in file.decode(audio=0) if abs(f.to_ndarray()).max() > 0.05)
    assert onset == pytest.approx(1 + late, abs=0.08)
    page = show(analysis)
    page.keyboard.press("Space")
    page.wait_for_function("() => document.querySelector('audio').currentTime > 0")
    assert audio(page, "duration") == pytest.approx(3 + late, abs=0.15)


def test_a_browser_that_cannot_play_the_recording_says_so_and_plays_the_chords(show, recording):
    page = show(recording)
    page.locator("audio").dispatch_event("error")
    expect(page.get_by_role("alert")).to_contain_text("cannot play")
    page.keyboard.press("Space")
    hears(page, "0 4 7")
