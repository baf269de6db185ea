"""The extensions and formats of audio and video files. This module imports no decoder, so any command can use it."""

FFMPEG_CONTAINERS = {
    **dict.fromkeys([".m4a", ".m4b", ".mp4", ".m4v", ".mov", ".3gp", ".3gpp", ".3g2", ".f4v", ".qta"], "mov"),
    **dict.fromkeys([".mkv", ".mka", ".webm", ".weba"], "matroska"),
    **dict.fromkeys([".wma", ".wmv", ".asf"], "asf"),
    **dict.fromkeys([".ts", ".mts", ".m2ts", ".m2t"], "mpegts"),
    **dict.fromkeys([".mpg", ".mpeg", ".vob"], "mpeg"),
    **dict.fromkeys([".mp3", ".mp2", ".mpga"], "mp3"),
    **dict.fromkeys([".amr", ".awb"], "amr"),
    **dict.fromkeys([".ogv", ".spx"], "ogg"),
    **{f".{name}": name for name in ("aac", "ac3", "eac3", "ape", "avi", "flv", "g722", "gsm", "mxf", "tta", "wv")},
}
"""FFmpeg's name for each extension's container, which is tried when a file's content does not tell."""

SELF_CONTAINED_FORMATS = {
    *FFMPEG_CONTAINERS.values(),
    *("wav", "w64", "aiff", "au", "caf", "flac", "nistsphere", "loas", "dts", "dss", "ircam", "nut", "rm", "voc"),
}
"""All that FFmpeg may take a file for. Other formats include playlists, which lead to other files and hosts."""

_LIBSNDFILE_EXTENSIONS = ".wav .wave .bwf .w64 .rf64 .flac .ogg .oga .opus .aif .aiff .aifc .au .caf .sph .nist"

AUDIO = {*FFMPEG_CONTAINERS, *_LIBSNDFILE_EXTENSIONS.split()}
"""Every extension that is read as audio."""
