"""What a report or a figure is drawn from."""

from dataclasses import dataclass, field

from turnscope.core.conversation import Conversation
from turnscope.labelling.explanation import Explanation
from turnscope.measures.results import Stats
from turnscope.turntaking.perplexity import Perplexity


@dataclass(frozen=True)
class Findings:
    conversation: Conversation
    stats: Stats
    turn_taking: Perplexity
    baselines: dict[str, float | None]
    """Perplexity under the `independent`, `edo` and `oracle` models, among which `turn_taking` can be placed."""
    explanation: Explanation = field(default_factory=Explanation)
    """Dialog acts, attempts to amuse, hot spots and the leader."""
