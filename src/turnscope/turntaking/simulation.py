"""Sampling a conversation."""

from turnscope.core.conversation import Conversation
from turnscope.turntaking.registry import DEFAULT, ModelLike, turn_taking_model


def simulate(
    participants: int, duration: float, *, seed: int | None = None, model: ModelLike = DEFAULT
) -> Conversation:
    """Make up who speaks and laughs when in a conversation.

    Args:
        participants: How many people take part, from 1 to 256.
        duration: Its length in seconds.
        seed: A number from zero up that makes the result repeatable.
        model: The name of a shipped turn-taking model, the path of a model file, or a model.

    Returns:
        A conversation among `P1`, `P2` and so on, or among the people that the model was fitted to. It has laughter
        if the model includes laughter, as the default one does.

    Raises:
        InputError: An argument is out of range, or the model cannot be found or sampled.

    Examples:
        >>> talk = ts.simulate(3, 60, seed=0)
        >>> talk.participants, talk.duration
        (('P1', 'P2', 'P3'), 60.0)
        >>> talk == ts.simulate(3, 60, seed=0)
        True
    """
    return turn_taking_model(model).sample(participants, duration, seed)
