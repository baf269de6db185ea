"""Whether a short text is spelled as a person's name is, in any script."""

import re
from enum import Enum, auto

from turnscope.core.limits import MAX_NAME_LENGTH

_MAX_WORDS_IN_NAME = 8
MAX_WORDS_IN_NAME_SEEN_ONCE = 5
"""Particles, and what a name has after it in brackets, are not counted."""
_MAX_WORDS_IN_HANDLE = 2

_PARTICLES = frozenset(
    re.findall(
        r"\S+",
        "van von vom der den de del della dela degli delle di da das do dos du des la las le les los lo el al ul ad "
        "bin bint binti binte ben ibn abu bat ter ten te het 't op in zu zur und y e i af av ap mac nic ní ó uit "
        "ван фон де дер ибн аль оглы кызы",
    )
)
_HEADINGS = frozenset(
    re.findall(
        r"\S+",
        # The parts of a dictated report, and of a talk or a list.
        "diagnosis diagnoses prognosis assessment impression findings history complaint symptom symptoms allergies "
        "medication medications prescription dosage dose treatment therapy exam examination vitals procedure plan "
        "subjective objective follow-up recommendation recommendations conclusion summary result results background "
        "note notes warning caution attention important reminder remember update correction disclaimer tip hint "
        "example question answer problem solution reason goal decision action agenda item topic title quote "
        "step option point rule chapter lesson fact first second third firstly secondly finally next "
        # The commonest of them in other languages.
        "diagnose befund anamnese therapie hinweis achtung beispiel frage antwort fazit ergebnis "
        "diagnostic traitement remarque exemple réponse résultat diagnóstico tratamiento tratamento nota ejemplo "
        "exemplo pregunta pergunta respuesta resposta resultado diagnosi esempio domanda risposta voorbeeld vraag "
        "диагноз внимание пример вопрос ответ вывод 诊断 診断 注意 例如 比如 问题 结论 例えば 質問 진단 주의 질문",
    )
)

_ADDITION = re.compile(r" (?:[(\[|/@]|[-\u2013\u2014] )")
"""The start of what people put after their name: pronouns, a firm, a department."""
_ABBREVIATION = re.compile(r"(?:\w\.|[A-Z]\w\.|PhD\.)+")
_CLAUSE_WITHOUT_SPACES = re.compile(r"[\u3041-\u309f\u4e00-\u9fff]{8}|[\u3001\u3002\uff01\uff0c\uff1f]")
"""In Chinese or Japanese, more characters in a row than a name has, or a sentence's punctuation."""


class Shape(Enum):
    """How a text is spelled."""

    NUMBERED = auto()
    """`Speaker 2`, `spk_0`."""
    CAPITALS = auto()
    """`ANN`."""
    FULL = auto()
    """`Ann Lee`, `Xan van der Yol`, `Ann (she/her)`, or several words of a script without capitals."""
    SINGLE = auto()
    """`Ann`, which is also how the first word of a sentence is spelled."""
    HANDLE = auto()
    """`ann`, `ann lee`."""
    CLAUSE = auto()
    """`Meeting room`, `and so on`, `Yes.`"""

    @property
    def is_proper(self) -> bool:
        """Whether this is how names are spelled, rather than how anything might be."""
        return self not in (Shape.HANDLE, Shape.CLAUSE)


def shape_of(text: str) -> Shape:
    """Classify a text that may be a name."""
    name, *addition = _ADDITION.split(text[:MAX_NAME_LENGTH], maxsplit=1)
    all_words = name.split()
    words = [word for word in all_words if word not in _PARTICLES]
    if not words or len(words) > MAX_WORDS_IN_NAME_SEEN_ONCE or _ends_a_clause(text):
        return Shape.CLAUSE
    if _CLAUSE_WITHOUT_SPACES.search(name):
        return Shape.CLAUSE
    if len(words) <= _MAX_WORDS_IN_HANDLE and name[-1].isdigit():
        return Shape.NUMBERED
    if any(word.islower() for word in words) or all_words[-1] in _PARTICLES:
        return Shape.HANDLE if name.islower() and len(words) <= _MAX_WORDS_IN_HANDLE else Shape.CLAUSE
    if name.isupper():
        return Shape.CAPITALS
    return Shape.FULL if len(all_words) > 1 or addition else Shape.SINGLE


def _ends_a_clause(text: str) -> bool:
    """Whether a text ends in punctuation. The full stop of `Ann B.` or `Bob Lee Jr.` does not count."""
    *earlier, last = text.rsplit(None, 1)
    return last[-1] in "?!,;…" or (last[-1] == "." and not (earlier and _ABBREVIATION.fullmatch(last)))


def is_heading(text: str) -> bool:
    """Whether a text is what people say before a colon: `Diagnosis`, `Treatment plan`, `Step 2`."""
    words = [word for word in text.casefold().split() if not word.isdigit()]
    if not words:
        return False
    return words[-1] in _HEADINGS or (words[0] in _HEADINGS and not text.partition(" ")[2].istitle())


def could_be_name(text: str, count: int) -> bool:
    """Whether a text that occurs `count` times may be a name.

    What recurs may be spelled in any way. What stands once has to look like a name, and not like a clause.
    """
    words = text.split()
    if not words or text[-1] in "?!,":
        return False
    if shape_of(text).is_proper:
        return True
    if count > 1:
        return len(words) <= _MAX_WORDS_IN_NAME
    if len(words) > MAX_WORDS_IN_NAME_SEEN_ONCE or text[-1] == "." or _CLAUSE_WITHOUT_SPACES.search(text):
        return False
    lower_case_words = sum(word[0].islower() for word in words)
    return len(words) <= _MAX_WORDS_IN_HANDLE or 2 * lower_case_words < len(words)
