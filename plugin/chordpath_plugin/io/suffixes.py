"""What a folder scan takes for a recording. A file that is named outright may have any suffix."""

SUFFIXES = frozenset(
    f".{suffix}"
    for suffixes in (
        "wav wave w64 rf64 bwf aif aiff aifc au snd caf flac ape wv tta alac dsf",
        "mp3 mp2 m4a m4b aac ogg oga opus spx wma mka mpc ac3 eac3 dts amr weba",
        "mp4 m4v mov mkv webm avi wmv flv ogv mpg mpeg mts m2ts 3gp",
    )
    for suffix in suffixes.split()
)
