"""The extensions of audio and video files. This module imports no decoder, so that any command can use it."""

FFMPEG_CONTAINERS = {
    **dict.fromkeys([".m4a", ".m4b", ".mp4", ".m4v", ".mov", ".3gp"], "mov"),
    **dict.fromkeys([".mkv", ".mka", ".webm"], "matroska"),
    **dict.fromkeys([".wma", ".wmv", ".asf"], "asf"),
    **dict.fromkeys([".mts", ".m2ts"], "mpegts"),
    **dict.fromkeys([".mpg", ".mpeg"], "mpeg"),
    **{f".{name}": name for name in ("mp3", "aac", "amr", "avi", "flv", "mxf")},
    ".ogv": "ogg",
}
"""FFmpeg's name for each extension's container. Left to guess, it would follow playlists to other files and hosts."""

_LIBSNDFILE_EXTENSIONS = ".wav .wave .bwf .w64 .rf64 .flac .ogg .oga .opus .aif .aiff .aifc .au .caf .sph .nist"

AUDIO = {*FFMPEG_CONTAINERS, *_LIBSNDFILE_EXTENSIONS.split()}
"""Every extension that is read as audio."""
