"""The sizes beyond which input is refused. docs/formats.md lists them for users."""

MEGABYTE = 2**20

MAX_HOURS = 48
"""The latest time in any recording."""
MAX_SECONDS = MAX_HOURS * 3600
MAX_PARTICIPANTS = 256
"""Participants in one recording."""
MAX_TRACKS = 32
"""Audio tracks in one recording."""
MAX_TIERS = 1024
"""Tiers in one Praat or ELAN file."""
MAX_FOLDER_DEPTH = 32
"""Levels of folders that are searched for recordings."""
MAX_LABELS = 1000
"""Different labels in one model."""
MAX_NAME_LENGTH = 200
"""Characters in the name of a participant or a recording."""
MAX_TEXT_LENGTH = 2**17
"""Characters in a cue or in a table's cell. This is the csv module's own limit."""
MAX_FILE_BYTES = 512 * MEGABYTE
"""The size of a timing file or of analysis.json. Audio is read in blocks and may be any size."""
MAX_MODEL_BYTES = 256 * MEGABYTE
"""The size of a model file once it is unpacked."""
MAX_CHRONOGRAM_CELLS = 2**30
"""Participants times frames in one chronogram."""
MAX_EMBEDDED_HOURS = 8
"""Audio embedded in one report."""
MAX_RENDERED_HOURS = 10
"""Audio summed over the tracks of a simulated scene, which is held in memory."""
