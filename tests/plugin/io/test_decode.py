import io
import os
import socket
import subprocess
import sys
import threading

import av
import numpy as np
import pytest

from chordpath_core.errors import ChordpathError
from chordpath_core.io import limits
from chordpath_plugin.features.extractor import features_of_file, features_of_samples
from chordpath_plugin.io.suffixes import SUFFIXES
from sounds import RATE, mean_cosine, progression, write_wav

MUSIC = progression()
FEATURES = features_of_samples(MUSIC, RATE)
PICTURE = "-f lavfi -i color=s=16x16:r=2:d=7"


@pytest.fixture(scope="module")
def encode(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoded")
    source = write_wav(folder / "source.wav", MUSIC)

    def run(name, options="", before=""):
        command = [program("ffmpeg"), "-v", "error", "-y", *before.split(), "-i", source]
        subprocess.run([*command, *options.split(), folder / name], check=True)
        return folder / name

    return run


def refusal(path):
    with pytest.raises(ChordpathError) as caught:
        features_of_file(path)
    assert str(caught.value).startswith(f"{path}: ")
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("24-bit.wav", "-c:a pcm_s24le -ar 96000"),
        ("8-bit.wav", "-c:a pcm_u8 -ar 8000"),
        ("opposed.wav", "-af pan=stereo|c0=c0|c1=-1*c0"),
        ("a.aiff", ""),
        ("a.flac", "-ac 6"),
        ("a.mp3", "-ar 44100 -ac 2"),
        ("no-header.mp3", "-q:a 2 -write_xing 0"),
        ("a.m4a", ""),
        ("7.1.m4a", "-ac 8"),
        ("a.ogg", ""),
        ("a.opus", ""),
        ("longer-picture.mp4", f"{PICTURE} -c:v mpeg4"),
        ("longer-picture.mkv", f"{PICTURE} -c:v mpeg4 -c:a flac"),
    ],
)
def test_formats(encode, name, options):
    path = encode(name, options)
    features = features_of_file(path)
    assert path.suffix in SUFFIXES
    assert features.duration == pytest.approx(6, abs=0.2)
    assert mean_cosine(features.treble[:64], FEATURES.treble[:64]) > 0.93


def test_sound_that_starts_late_keeps_the_pictures_time(encode):
    features = features_of_file(
        encode("late.mkv", "-c:v mpeg4 -c:a flac", f"{PICTURE} -itsoffset 2")
    )
    assert features.duration == pytest.approx(8, abs=0.05)
    assert features.silent[features.times < 1.8].all()


def test_files_joined_end_to_end_may_change_rate_and_channels(encode, tmp_path):
    bare = "-write_xing 0 -id3v2_version 0"
    parts = encode("one.mp3", f"-ar 44100 -ac 2 {bare}"), encode("two.mp3", f"-ar 32000 {bare}")
    (tmp_path / "both.mp3").write_bytes(b"".join(part.read_bytes() for part in parts))
    features = features_of_file(tmp_path / "both.mp3")
    assert features.duration == pytest.approx(12, abs=0.3)
    assert features.bass[np.searchsorted(features.times, 8.3)].argmax() == 9


def bass_note(features, seconds):
    return features.bass[np.searchsorted(features.times, seconds)].argmax()


@pytest.mark.parametrize("name", ["gap.mkv", "gap.ts", "gap.mp4", "gap.webm", "gap.flv"])
def test_a_dropout_is_silence_and_later_times_hold(encode, name):
    features = features_of_file(
        encode(name, "-af aresample=48000,aselect=not(between(t\\,1\\,2.7))")
    )
    assert features.duration == pytest.approx(6, abs=0.2)
    assert features.silent[(features.times > 1.5) & (features.times < 2.4)].all()
    assert [bass_note(features, seconds) for seconds in (3.4, 4.2, 4.9)] == [5, 5, 7]


@pytest.mark.parametrize("offset", [0, 5000])
def test_broadcasts_joined_end_to_end_keep_their_own_clocks(encode, tmp_path, offset):
    parts = encode("one.ts", "-ar 48000"), encode("two.ts", f"-ar 48000 -output_ts_offset {offset}")
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert features_of_file(tmp_path / "both.ts").duration == pytest.approx(12, abs=0.2)


@pytest.mark.parametrize("second", ["", "-ar 44100 -ac 2", "-c:a libopus -ar 48000", "-c:a flac"])
def test_chained_ogg(encode, tmp_path, second):
    parts = encode("one.ogg"), encode("two.ogg", second)
    (tmp_path / "both.ogg").write_bytes(b"".join(part.read_bytes() for part in parts))
    features = features_of_file(tmp_path / "both.ogg")
    assert features.duration == pytest.approx(12, abs=0.1)
    assert bass_note(features, 8.3) == 9


def test_the_streams_of_an_ogg_video_are_no_chain(encode):
    path = encode("video.ogv", f"{PICTURE} -c:v libtheora -c:a libvorbis")
    assert features_of_file(path).duration == pytest.approx(6, abs=0.2)


@pytest.mark.parametrize("trim", ["-t 3", "-ss 3", "-ss 1.5 -t 3"])
def test_flac_trimmed_without_decoding(encode, program, tmp_path, trim):
    command = [program("ffmpeg"), "-v", "error", "-i", encode("a.flac"), *trim.split()]
    subprocess.run([*command, "-c", "copy", tmp_path / "part.flac"], check=True)
    assert features_of_file(tmp_path / "part.flac").duration == pytest.approx(3, abs=0.2)


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "m4a", "ogg", "opus", "mka"])
def test_an_open_file_and_its_title(encode, suffix):
    path = encode(f"titled.{suffix}", "-metadata title=Träumerei")
    file = io.BytesIO(b"before" + path.read_bytes())
    file.seek(6)
    features = features_of_file(file)
    np.testing.assert_array_equal(features.treble, features_of_file(path).treble)
    assert features.title == "Träumerei"
    assert not file.closed


def test_an_open_file_that_is_cut_short(encode):
    with pytest.raises(ChordpathError, match=r"^is cut short"):
        features_of_file(io.BytesIO(encode("a.wav").read_bytes()[:50_000]))


def test_the_name_of_a_track_is_no_title(encode):
    assert not features_of_file(encode("film.mkv", "-metadata:s:a title=Commentary")).title


@pytest.mark.parametrize("name", ["a:b.wav", "%d.wav", "wrong.mp3", "né ♭", "-"])
def test_any_file_name(tmp_path, monkeypatch, name):
    if ":" in name and sys.platform == "win32":
        pytest.skip("there, that names a drive")
    monkeypatch.chdir(tmp_path)
    assert features_of_file(write_wav(name, MUSIC)).duration == pytest.approx(6, abs=1e-3)


def test_tags_in_an_old_encoding(encode):
    path = encode("tagged.wav", "-metadata title=Cafe")
    path.write_bytes(path.read_bytes().replace(b"Cafe", "Café".encode("latin-1")))
    features = features_of_file(path)
    assert (features.duration, features.title) == (pytest.approx(6, abs=1e-3), "")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    content = write_wav(tmp_path / "a.wav", MUSIC).read_bytes()
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[content], daemon=True).start()
    assert features_of_file(tmp_path / "pipe").duration == pytest.approx(6, abs=1e-3)


@pytest.mark.parametrize("size", [0x7FFF_F000, 0xFFFF_FFFF])
def test_a_wav_that_was_written_to_a_pipe_is_not_cut_short(tmp_path, size):
    path = write_wav(tmp_path / "a.wav", MUSIC)
    content = bytearray(path.read_bytes())
    content[4:8] = content[40:44] = size.to_bytes(4, "little")
    path.write_bytes(content)
    assert features_of_file(path).duration == pytest.approx(6, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *[(f"whole.{suffix}", "") for suffix in ("wav", "aiff", "flac", "mp3", "ogg", "opus")],
        ("whole.webm", ""),
        ("index-last.m4a", ""),
        ("index-first.m4a", "-movflags faststart"),
    ],
)
def test_cut_short(encode, name, options):
    path = encode(name, options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    assert "cut short" in refusal(path)


def test_not_audio(encode, tmp_path):
    assert "no such file" in refusal(tmp_path / "missing.wav")
    refusal(tmp_path)
    for name, content, cause in [
        ("empty.wav", b"", "empty"),
        ("text.mp3", b"These are the words of the song.\n" * 50, "not audio"),
        ("noise.flac", np.random.default_rng(0).bytes(20_000), "audio"),
    ]:
        (tmp_path / name).write_bytes(content)
        assert cause in refusal(tmp_path / name)
    assert "no audio" in refusal(write_wav(tmp_path / "header.wav", MUSIC[:0]))
    assert "no audio" in refusal(encode("mute.mp4", f"{PICTURE} -an -c:v mpeg4"))


PLAYLISTS = {
    "list.ffconcat": "ffconcat version 1.0\nfile {}\n",
    "list.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n{}\n#EXT-X-ENDLIST\n",
}


@pytest.mark.parametrize("name", PLAYLISTS)
def test_a_playlist_opens_no_other_file(encode, name):
    playlist = encode("listed.mp3").with_name(name)
    playlist.write_text(PLAYLISTS[name].format("listed.mp3"))
    with av.open(playlist) as unguarded:
        assert next(unguarded.decode(audio=0)).samples
    assert "playlists are not followed" in refusal(playlist)
    assert "playlists are not followed" in refusal(playlist.rename(playlist.with_suffix(".wav")))


@pytest.mark.parametrize("name", PLAYLISTS)
def test_a_playlist_opens_no_connection(tmp_path, name):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/listed.mp3"
        (tmp_path / name).write_text(PLAYLISTS[name].format(address))
        assert "playlists are not followed" in refusal(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_claimed_length_past_the_limit(encode):
    path = encode("long.flac")
    content = bytearray(path.read_bytes())
    content[22:26] = (20 * 3600 * RATE).to_bytes(4, "big")  # STREAMINFO's count of samples
    path.write_bytes(content)
    assert "20.0 hours" in refusal(path)


def test_a_length_that_passes_the_limit_while_streaming(encode, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 3)
    assert "the limit" in refusal(encode("unstated.mka", "-c:a flac -live 1"))


@pytest.mark.parametrize("suffix", ["wav", "mp3", "m4a", "ogg"])
def test_damage_gives_a_result_or_our_error(encode, suffix, capfd):
    path = encode(f"damaged.{suffix}", "-t 1")
    clean, random = np.frombuffer(path.read_bytes(), np.uint8), np.random.default_rng(0)
    for _ in range(15):
        content = clean.copy()
        content[random.integers(0, random.choice([50, len(clean)]), 8)] = random.integers(0, 256, 8)
        path.write_bytes(content.tobytes())
        try:
            assert np.isfinite(features_of_file(path).treble).all()
        except ChordpathError:
            continue
    assert not capfd.readouterr().err
