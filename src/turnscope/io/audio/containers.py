"""The extensions of audio and video files."""

FFMPEG = {
    **dict.fromkeys([".m4a", ".m4b", ".mp4", ".m4v", ".mov", ".3gp"], "mov"),
    **dict.fromkeys([".mkv", ".mka", ".webm"], "matroska"),
    **dict.fromkeys([".wma", ".wmv", ".asf"], "asf"),
    **dict.fromkeys([".mts", ".m2ts"], "mpegts"),
    **dict.fromkeys([".mpg", ".mpeg"], "mpeg"),
    **{f".{name}": name for name in ("mp3", "aac", "amr", "avi", "flv", "mxf")},
    ".ogv": "ogg",
}
"""FFmpeg's name for each container. Left to guess, it would also follow playlists to other files and hosts."""

_LIBSNDFILE = ".wav .wave .bwf .w64 .rf64 .flac .ogg .oga .opus .aif .aiff .aifc .au .caf .sph .nist"

AUDIO = {*FFMPEG, *_LIBSNDFILE.split()}
