"""What a report or a figure is drawn from."""

from dataclasses import dataclass, field

from turnscope.core.conversation import Conversation
from turnscope.labelling.explanation import Explanation
from turnscope.measures.results import Stats
from turnscope.turntaking.perplexity import Perplexity


@dataclass(frozen=True)
class Findings:
    """The fields of an `Analysis`, which the report reads without knowing how they are made or saved."""

    conversation: Conversation
    """The conversation that was analysed, with its spans in seconds."""
    stats: Stats
    """Talk time, turns, gaps, overlaps and laughter. Times are seconds and shares are fractions."""
    turn_taking: Perplexity
    """How predictable the turn-taking is under the chosen model, and how like human talk."""
    baselines: dict[str, float | None]
    """The perplexity per speaker and frame under the `independent`, `edo` and `oracle` models, for comparison."""
    explanation: Explanation = field(default_factory=Explanation)
    """Dialog acts, attempts to amuse, hot spots and the leader, with times in seconds and probabilities."""
