"""The sizes beyond which input is refused. docs/formats.md lists them for users."""

MAX_HOURS = 48
MAX_SECONDS = MAX_HOURS * 3600
MAX_PARTICIPANTS = 256
MAX_TRACKS = 32
MAX_TIERS = 1024
MAX_FOLDER_DEPTH = 32
MAX_LABELS = 1000  # different ones, in one model
MAX_NAME_LENGTH = 200
MAX_TEXT_LENGTH = 2**17  # of a cue or a table's cell; the csv module's own limit
MAX_FILE_BYTES = 512 * 2**20  # a timing file or analysis.json; audio is read in blocks and may be any size
MAX_MODEL_BYTES = 256 * 2**20  # unpacked
MAX_CHRONOGRAM_CELLS = 2**30
MAX_EMBEDDED_HOURS = 8  # of audio in a report
MAX_RENDERED_HOURS = 10  # summed over the tracks of a simulated scene, which is held in memory
