"""What a batch keeps of each analysis for its tables and its index page."""

from turnscope.core.results import Result, Table
from turnscope.labelling.results import Leader
from turnscope.measures.results import Stats


class _TurnTaking(Result, frozen=True):
    perplexity: float | None
    human_likeness: float | None = None


class RecordingSummary(Result, frozen=True):
    """The keys of `analysis.json` that a batch needs. Decoding skips the others."""

    stats: Stats
    turn_taking: _TurnTaking
    leader: Leader | None = None

    def table(self, name: str) -> Table:
        """One of the tables of `Stats`. The one row of `recordings` gains the results of the rest of the analysis."""
        table = self.stats.table(name)
        if name != "recordings":
            return table
        extra_cells = {
            "participants": len(self.stats.participants),
            "turns": len(self.stats.turns),
            "perplexity": self.turn_taking.perplexity,
            "human_likeness": self.turn_taking.human_likeness,
            "leader": self.leader.name if self.leader else None,
            "leader_p": self.leader.p if self.leader else None,
        }
        (row,) = table.rows
        return Table([*table.columns, *extra_cells], [[*row, *extra_cells.values()]])
