"""The page as people use it, in Chromium and in Firefox. One browser of each serves every test."""

import io
import random
import shlex
from dataclasses import replace

import av
import mido
import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

import chordpath
from browsers import eventually, launched
from chordpath import Chord, Key
from chordpath.views.display import engraved
from chordpath.views.page.recording import playable
from chordpath.views.transposition import Transposition
from chordpath_core.decoding.form import Section
from chordpath_core.theory.chord import NO_CHORD
from chordpath_core.theory.pitch import PitchName
from chordpath_core.theory.printed_numerals import printed_numeral
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES
from small_songs import analysis_of, run, timeline_of, write_song
from sounds import RATE, progression, write_wav

NASTY = "<img src=x onerror=alert(1)><!--<script>$sound ${a} &amp; \"'"
NAMES = "#chart .chord b"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, program, tmp_path_factory):
    with launched(request.param, program, tmp_path_factory.mktemp("downloads")) as opened:
        yield opened


@pytest.fixture
def show(browser, tmp_path):
    """Opens an analysis's page, or the one that is there. Any error in it fails the test."""
    path, opened = tmp_path / "page.html", []

    def open_page(analysis=None, size=(1100, 800), **choices):
        assert not (opened and browser.run("return troubles"))
        if analysis:
            analysis.view(path, **choices)
        browser.driver.get("about:blank")
        browser.open(path, size)
        opened.append(path)
        assert browser["#player"].is_displayed()
        return browser

    yield open_page
    if not opened:
        return
    troubles = browser.run("localStorage.clear(); return troubles")
    browser.run("addEventListener('pagehide', () => sessionStorage.clear())")
    browser.driver.get("about:blank")
    assert not troubles


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """C, Am, F and G, a bar of a second and a half each, eight times over."""
    path = write_wav(tmp_path_factory.mktemp("page") / "take.wav", progression((1.5,) * 32))
    timeline = timeline_of([(bar + 1, "3/4", 3) for bar in range(32)])
    return analysis_of(["C", "Am", "F", "G"] * 8, np.arange(33) * 1.5, "C", timeline, source=path)


def barred(names, keys="C", beats=4):
    """So many beats of each chord, in bars of two seconds."""
    timeline = timeline_of([(bar + 1, "4/4", 4) for bar in range(len(names) * beats // 4)])
    return analysis_of(names, np.arange(len(names) + 1) * beats / 2, keys, timeline)


def with_readings(analysis, index, confidence, **others):
    segments = list(analysis.segments)
    runners_up = tuple((Chord.parse(name), share) for name, share in others.items())
    segments[index] = replace(segments[index], confidence=confidence, runners_up=runners_up)
    return replace(analysis, segments=tuple(segments))


def is_at(page, name):
    eventually(lambda: page.each("#name, #chart [aria-current] b"), [name, name])


def seconds(page):
    return float(page.one("#position", "it.value"))


def audio(page, attribute):
    return page.one("audio", f"it.{attribute}")


def box(page, selector):
    return page.one(selector, "it.getBoundingClientRect().toJSON()")


def test_it_plays_seeks_and_loops_a_recording(show, recording):
    page = show(recording)
    third = page.all("#chart .bar")[2]
    far_end = ActionChains(page.driver).move_to_element_with_offset(third, 100, 10)
    far_end.click().perform()  # well away from the name
    is_at(page, "F")
    assert audio(page, "currentTime") == pytest.approx(3, abs=0.01)
    page.click("#play")
    is_at(page, "G")
    page.press(Keys.SPACE)
    page.click("#found span", 1)
    is_at(page, "Am")
    assert audio(page, "paused")
    assert audio(page, "currentTime") == pytest.approx(2.25, abs=0.1)

    page.shift_click("#chart .bar", 2)
    assert page.each("#loop-from, #loop-to", "it.value") == ["2", "3"]
    assert len(page.all(".looped")) == 2
    page.press("m", "c", Keys.SPACE)
    page.hears(0, 5, 9)
    is_at(page, "Am")  # round again
    assert audio(page, "muted") and 1.49 < seconds(page) < 4.6
    page.press(Keys.SPACE, Keys.HOME, "[", Keys.RIGHT, Keys.RIGHT, "]")
    assert page.each(".looped > small") == ["1", "2", "3"]
    page.press("l")
    page["#loop-from"].send_keys("31", Keys.TAB, "99", Keys.TAB)
    assert page.each(".looped > small") == ["31", "32"]
    page.click("#play")
    is_at(page, "G")
    is_at(page, "F")  # the recording's own end loops too
    assert 44.9 < seconds(page) <= 48


def test_the_views_follow_the_sound_and_leave_the_user_in_charge(show, recording, tmp_path):
    page = show(recording, (1100, 640))
    page.press(Keys.SPACE)
    eventually(lambda: seconds(page) > 0.2, True)
    page.run("document.getElementById('timeline').scrollLeft = 2000")
    later = seconds(page) + 0.5
    eventually(lambda: seconds(page) > later, True)
    assert page.one("#timeline", "it.scrollLeft") == 2000
    assert any(page.each("#found span", "it.offsetLeft > 2500"))

    page.click("#speed")
    page.press(Keys.ESCAPE)  # the menu closes with no change
    page.press(Keys.SPACE)
    eventually(lambda: audio(page, "paused"), True)
    page.press(*[Keys.RIGHT] * 7, holding=[Keys.SHIFT])
    assert seconds(page) == pytest.approx(42)
    assert page.one("#speed", "it.value") == "1"
    assert page.run("return scrollY") > 0
    assert box(page, "#player")["bottom"] <= box(page, "[aria-current]")["top"] < 600

    (elsewhere := tmp_path / "elsewhere.html").write_text("<p>Elsewhere")
    page.driver.get(elsewhere.as_uri())
    page.driver.back()
    eventually(lambda: (round(seconds(page)), round(audio(page, "currentTime"))), (42, 42))
    page.press(Keys.HOME)
    is_at(page, "C")
    assert page.run("return scrollY") == page.one("#timeline", "it.scrollLeft") == 0


def test_corrections_under_a_capo_survive_a_reload_and_reach_annotate(show, tmp_path, monkeypatch):
    source = write_song(tmp_path / "it's mine.mid", "D D G A D Bm")
    song = replace(barred(["D", "D", "G", "A", "D", "Bm"], "D"), source=source)
    page = show(with_readings(song, 1, 0.5, Em=0.3), capo=2, roman=True)
    assert page.each(".chord.unsure b") == ["F"]
    page.press("u", "2")
    page.hears(4, 7, 11)  # E minor, though it is written Dm
    assert page.each(".hear") == ["F", "Dm"]
    page.click(".use", 1)
    is_at(page, "Dm")
    assert page.one("#function") == "ii in C major"

    page.press(Keys.RIGHT, "s", "e")  # the second half of bar 4
    for menu, text in [("#root", "B♭"), ("#quality", "13"), ("#bass", "D")]:
        page.choose(menu, text)
    page.click("#use-picked")
    is_at(page, "B♭13/D")
    page.press(">")
    assert seconds(page) == 7.5
    page.click("#next")
    page.click("#join")
    assert page.each(NAMES) == ["C", "C", "Dm", "G", "B♭13/D", "B♭13/D", "Am"]
    page.driver.refresh()
    assert len(page.all(".chord.corrected")) == 4
    page.click("#undo")
    page.press("z", holding=[Keys.CONTROL])
    page.click("#redo")
    assert page.each(NAMES) == ["C", "C", "Dm", "G", "B♭13/D", "C", "Am"]
    page.choose("#transpose", "+3")
    page.choose("#capo", "none")
    assert page.each(NAMES) == ["F", "F", "Gm", "C", "E♭13/G", "F", "Dm"]
    assert page.one("#facts span") == "Key: F major"

    page.click("#save")
    saved = page.download("#save-corrections", "it-s-mine.corrections.lab")
    rows = ["0 4 X", "4 6 E:min", "6 7.5 A:maj", "7.5 8 C:13/3", "8 12 X"]
    assert saved.read_text().replace("\t", " ").splitlines() == rows
    whole = page.download("#save-chords", "it-s-mine.chords.lab")
    assert whole.read_text().split()[2::3] == [
        "D:maj",
        "E:min",
        "A:maj",
        "C:13/3",
        "D:maj",
        "B:min",
    ]
    for path in (saved, whole):
        path.rename(tmp_path / path.name)
    monkeypatch.chdir(tmp_path)
    for command in page.each("#saving code"):
        assert run(*shlex.split(command)[1:]).exit_code == 0, command
    markers = [m.text for m in mido.MidiFile("it-s-mine.annotated.mid") if m.type == "marker"]
    assert markers[1:4] == ["Em", "A", "C13/E"]
    page.open(tmp_path / "it-s-mine.pinned.html")
    page.click("#chart .bar", 2)
    is_at(page, "Em")
    assert page.one("#readings-title") == "From your labels"


def test_misses_are_marked_found_and_mended(show, tmp_path):
    reference = tmp_path / "truth.lab"
    reference.write_text("0 2.1 C\n2.1 4 F7\n4 6 Em\n6 8 X\n8 10 Dm\n")
    song = barred(["C", "F", "G", "C", "D", "C"])
    sections = (Section(0, 4, "A"), Section(4, 12, "B"))
    page = show(replace(song, known_sections=sections), reference=reference)
    assert page.each("#chart h2") == ["A", "B"]
    assert page.each("#chart .line", "it.children.length") == [2, 4]
    verdicts = ["same chord", "miss", "same triad", "miss", "not scored", "same root", "not scored"]
    assert page.each("#verdicts span", "it.title") == verdicts
    assert page.each(".missed b, .missed .truth") == ["G", "≠ Em", "D", "≠ Dm"]
    pixel = "[...it.getContext('2d').getImageData(it.width * 5 / 12, it.height - 2, 1, 1).data]"
    assert page.one("#overview", pixel) == [198, 40, 40, 255]
    for expected in ("G here, Em in the reference: miss", "D here, Dm in the reference: same root"):
        page.press("n")
        assert page.one("#verdict") == expected
    page.press("e")
    page.choose("#quality", "m")
    page.click("#use-picked")
    assert page.each(".missed b") == ["G"]
    assert "before your corrections: root 73.8%" in page.one("#score")
    page.press(Keys.RIGHT)
    assert page.one("#verdict").startswith("Not scored")


def test_a_given_chord_stays_as_typed_until_it_is_transposed(show):
    song = barred(["E#m", "G#m"], "G#m")
    page = show(replace(song, segments=tuple(replace(s, given=True) for s in song.segments)))
    assert page.each(NAMES) == ["E♯m", "G♯m"]
    page.choose("#capo", "2")
    assert page.each(NAMES) == ["D♯m", "F♯m"]


def test_names_and_diagrams_are_pythons_in_every_transposition(show):
    generator, chords, keys = random.Random(1), [], []
    for quality in EXTENDED_QUALITIES * 2:
        keys.append(generator.choice(["C", "F#m", "Ddorian", "Eb", "C#"]))
        root, bass = (PitchName.nearest(generator.randrange(12), 0) for _ in range(2))
        chords.append(Key.parse(keys[-1]).spell(Chord(root, quality).over(bass)))
    chords += map(Chord.parse, ("E#m", "Gdim7/Db", "E#dim7/G#"))
    song = barred(chords, " ".join([*keys, "G#m", "G#m", "D"]))
    page = show(song)
    assert page.each(NAMES)[-3:] == ["Fm", "Gdim7/C♯", "Fdim7/G♯"]
    for capo in range(12):
        if capo:
            page.choose("#capo", str(capo))
        moved = [Transposition(capo=capo).chord(s.chord, s.key) for s in song.segments]
        assert page.each(NAMES) == [engraved(chord.name) for chord in moved]

    page = show(barred(["Eb", NO_CHORD], "Eb"), capo="auto", transpose=-5)  # B flat, as A or G
    page.choose("#capo", "3")
    eventually(lambda: page.each("#fingering svg", "it.ariaLabel"), ["frets 3 2 0 0 0 3"])
    page.choose("#instrument", "Ukulele")
    assert page.each("#diagrams svg", "it.ariaLabel") == ["frets 0 2 3 2"]
    page.choose("#instrument", "Piano")
    assert page.each("#diagrams figcaption") == ["B♭"]
    page.click("#next")
    for root, quality, bass in [("A", "7", "C♯"), ("C", "major", "D")]:
        page.click("#other")
        for menu, text in [("#root", root), ("#quality", quality), ("#bass", bass)]:
            page.choose(menu, text)
        page.click("#use-picked")
        chord = Chord.parse(f"{root}{quality}/{bass}")
        assert page.one("#function") == f"{printed_numeral(chord, Key.parse('G'))} in G major"


@pytest.mark.parametrize("size", [(320, 640), (390, 700), (740, 340)])
def test_on_a_phone_no_name_is_cut_and_the_chord_stays_in_sight(show, tmp_path, size):
    song = replace(barred(["C#dim7/G", "Bbmaj9#11/D", "C", "G7sus4"] * 40, beats=1), title="W" * 80)
    rivals = dict.fromkeys(["C#dim7/E", "C#dim7/Bb", "C#m7b5/G"], 0.1)
    (reference := tmp_path / "truth.lab").write_text("0 80 C\n")
    page = show(with_readings(song, 0, 0.4, **rivals), size, reference=reference)
    assert page.run("return document.documentElement.scrollWidth") <= size[0]
    cut = "it.scrollWidth > it.clientWidth + 1 ? it.id || it.className : null"
    assert len(page.all(".hear")) == 4
    assert set(
        page.each("#name, .hear, .use, #found span, .chord, .bar, #buttons button, #player", cut)
    ) == {None}
    assert box(page, "#play")["height"] >= 44
    page.press(*[Keys.RIGHT] * 5, holding=[Keys.SHIFT])
    for selector in ("#chart [aria-current]", "#play", "#save"):
        middle = "it.getBoundingClientRect().x + 9, it.getBoundingClientRect().y + 20"
        assert page.one(selector, f"it.contains(document.elementFromPoint({middle}))"), selector


def test_an_hour_draws_only_what_is_near_and_finds_its_last_bar(show):
    page = show(barred(["C", "Am7", "F", "G/B"] * 900, beats=2))
    assert len(page.all("#found span")) < 50
    page["#loop-from"].send_keys("1800", Keys.TAB)
    is_at(page, "F")
    assert len(page.all("#found span")) < 50
    lowest = page.run("return innerHeight")
    top = box(page, "#player")["bottom"]
    eventually(lambda: top <= box(page, "[aria-current]")["top"] < lowest - 20, True)


def test_notes_sound_and_everything_is_reached_by_keyboard(show, tmp_path):
    source = write_song(tmp_path / f"{NASTY}.mid", "F F F G G G")
    assert run("view", source, "--roman", "-o", tmp_path / "page.html").exit_code == 0
    assert show().one("h1") == NASTY
    title = f"</title></script>{NASTY}"
    page = show(replace(barred(["F", "G"], beats=12), source=source, title=title))
    assert page.driver.title == page.one("h1") == title
    page.press(Keys.SPACE)
    page.hears(0, 5, 9)
    page.press(Keys.RIGHT)
    page.hears(2, 7, 11)
    assert page.one("[role=status]").startswith("G at 0:06, confidence")
    page.press(*"." * 10)
    eventually(lambda: page.one("#play"), "Play")
    page.hears()
    page.press(Keys.HOME)
    stops = []
    while "SUMMARY" not in stops and len(stops) < 40:
        page.press(Keys.TAB)
        stops.append(page.one(":focus", "it.id || it.tagName"))
        if stops[-1] == "next":
            page.press(Keys.SPACE)  # presses the button, and does not play
    is_at(page, "G")
    assert page.one("#play") == "Play"
    assert {"position", "play", "other", "join", "save", "loop", "capo"} <= set(stops)
    assert stops[-3:] == ["roman", "BUTTON", "SUMMARY"]  # the whole chart is one stop


def test_two_tabs_share_their_corrections(show, tmp_path):
    page = show(barred(["C", "F"]))
    first = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    page.open(tmp_path / "page.html")
    page.press("s")
    page.driver.close()
    page.driver.switch_to.window(first)
    eventually(lambda: page.each(NAMES), ["C", "C", "F"])


def test_silence_with_no_beat_can_be_given_chords(show):
    page = show(chordpath.analyze((np.zeros(6 * RATE), RATE)))
    assert page.one("#notices") == "No chords found."
    assert not page["#music"].is_displayed()
    page.press(Keys.RIGHT, "u", "n", "1", "j", "<", "s", "e")
    page.click("#use-picked")
    assert page.each("#chart .bar > small") == ["0:00", "0:04"]
    assert page.each(NAMES) == ["N.C.", "C", "C"]
    page.press(Keys.SPACE)
    page.hears(0, 4, 7)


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


@pytest.mark.parametrize(
    ("name", "codec", "late", "media_type"),
    [
        ("a.mp3", "libmp3lame", 0, "audio/mp4"),
        ("a.opus", "libopus", 0, "audio/webm"),
        ("a.mp4", "aac", 0, "audio/mp4"),
        ("a.mkv", "aac", 2, "audio/mpeg"),  # the sound starts after the picture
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
    page.press(Keys.SPACE)
    eventually(lambda: audio(page, "currentTime") > 0, True)
    assert audio(page, "duration") == pytest.approx(3 + late, abs=0.15)


def test_it_says_what_the_browser_will_not_do(show, recording):
    page = show(recording)
    page.one("audio", "it.dispatchEvent(new Event('error'))")
    assert "cannot play" in page.one("[role=alert]")
    page.press("l", Keys.SPACE)
    page.hears(0, 4, 7)
    page.run("Storage.prototype.setItem = () => { throw new Error('full'); }")
    page.press("s")
    assert "will not keep your corrections" in page.one("[role=alert]")
    page.click("#save")
    page.download("#save-corrections", "take.corrections.lab")
