"""turnscope: who speaks when in a conversation, and what that pattern says, without using words.

Each name is imported on first use, so that a command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from turnscope.analysis.comparison import Comparison as Comparison
    from turnscope.analysis.comparison import compare as compare
    from turnscope.analysis.pipeline import Analysis as Analysis
    from turnscope.analysis.pipeline import analyze as analyze
    from turnscope.analysis.pipeline import demo as demo
    from turnscope.analysis.plotting import plot as plot
    from turnscope.batching.api import batch as batch
    from turnscope.batching.corpus import Batch as Batch
    from turnscope.core.chronogram import Behaviour as Behaviour
    from turnscope.core.chronogram import Chronogram as Chronogram
    from turnscope.core.conversation import Conversation as Conversation
    from turnscope.core.errors import InputError as InputError
    from turnscope.core.labels import Label as Label
    from turnscope.core.spans import Spans as Spans
    from turnscope.detection.api import detect as detect
    from turnscope.detection.api import examine as examine
    from turnscope.detection.hmm.detector import HMMDetector as HMMDetector
    from turnscope.detection.hmm.smoothing import Smoothing as Smoothing
    from turnscope.detection.results import Detection as Detection
    from turnscope.detection.training.api import train_laughter as train_laughter
    from turnscope.detection.training.api import train_mixtures as train_mixtures
    from turnscope.io.corpora.ami import AMI as AMI
    from turnscope.io.corpora.icsi import ICSI as ICSI
    from turnscope.io.corpora.maptask import MapTask as MapTask
    from turnscope.io.objects import from_pandas as from_pandas
    from turnscope.io.objects import from_pyannote as from_pyannote
    from turnscope.io.writers import save as save
    from turnscope.labelling.api import classify as classify
    from turnscope.labelling.api import train as train
    from turnscope.labelling.people.interaction import Interaction as Interaction
    from turnscope.labelling.people.interaction import interaction as interaction
    from turnscope.labelling.registry import labeller as labeller
    from turnscope.labelling.results import Classification as Classification
    from turnscope.labelling.thesis.context import landmarks as landmarks
    from turnscope.labelling.thesis.context import snapshots as snapshots
    from turnscope.live.listener import Listener as Listener
    from turnscope.loading.api import load as load
    from turnscope.loading.api import load_all as load_all
    from turnscope.loading.inspection import Inspection as Inspection
    from turnscope.loading.inspection import inspect as inspect
    from turnscope.measures.results import Stats as Stats
    from turnscope.measures.score import Score as Score
    from turnscope.measures.scoring import score as score
    from turnscope.measures.stats import stats as stats
    from turnscope.prediction.api import Prediction as Prediction
    from turnscope.prediction.api import predict as predict
    from turnscope.prediction.api import train_speaker_change as train_speaker_change
    from turnscope.prosodics.features import Prosody as Prosody
    from turnscope.prosodics.features import prosody as prosody
    from turnscope.prosodics.spectrogram import ffv_spectrogram as ffv_spectrogram
    from turnscope.synthesis.scene import Room as Room
    from turnscope.synthesis.scene import Scene as Scene
    from turnscope.synthesis.scene import render as render
    from turnscope.turntaking.markov.direct import Direct as Direct
    from turnscope.turntaking.markov.edo import DO as DO
    from turnscope.turntaking.markov.edo import EDO as EDO
    from turnscope.turntaking.markov.gedo import GeneralisedEDO as GeneralisedEDO
    from turnscope.turntaking.markov.independent import Independent as Independent
    from turnscope.turntaking.markov.ising import Ising as Ising
    from turnscope.turntaking.markov.ngram import NGram as NGram
    from turnscope.turntaking.markov.oracle import Oracle as Oracle
    from turnscope.turntaking.neural.model import Neural as Neural
    from turnscope.turntaking.perplexity import Perplexity as Perplexity
    from turnscope.turntaking.perplexity import perplexity as perplexity
    from turnscope.turntaking.registry import turn_taking_model as turn_taking_model
    from turnscope.turntaking.simulation import simulate as simulate

__version__ = "0.5.0"

_MODULES = {
    "analysis.pipeline": ["Analysis", "analyze", "demo"],
    "analysis.comparison": ["Comparison", "compare"],
    "core.chronogram": ["Behaviour", "Chronogram"],
    "core.conversation": ["Conversation"],
    "core.errors": ["InputError"],
    "core.spans": ["Spans"],
    "detection.api": ["detect", "examine"],
    "detection.results": ["Detection"],
    "detection.hmm.detector": ["HMMDetector"],
    "detection.hmm.smoothing": ["Smoothing"],
    "detection.training.api": ["train_laughter", "train_mixtures"],
    "core.labels": ["Label"],
    "labelling.people.interaction": ["Interaction", "interaction"],
    "labelling.registry": ["labeller"],
    "labelling.results": ["Classification"],
    "labelling.thesis.context": ["landmarks", "snapshots"],
    "labelling.api": ["classify", "train"],
    "batching.api": ["batch"],
    "batching.corpus": ["Batch"],
    "analysis.plotting": ["plot"],
    "io.corpora.ami": ["AMI"],
    "io.corpora.icsi": ["ICSI"],
    "io.corpora.maptask": ["MapTask"],
    "io.objects": ["from_pandas", "from_pyannote"],
    "io.writers": ["save"],
    "live.listener": ["Listener"],
    "loading.inspection": ["Inspection", "inspect"],
    "loading.api": ["load", "load_all"],
    "measures.results": ["Stats"],
    "measures.score": ["Score"],
    "measures.scoring": ["score"],
    "measures.stats": ["stats"],
    "prediction.api": ["Prediction", "predict", "train_speaker_change"],
    "prosodics.features": ["Prosody", "prosody"],
    "prosodics.spectrogram": ["ffv_spectrogram"],
    "synthesis.scene": ["Room", "Scene", "render"],
    "turntaking.markov.direct": ["Direct"],
    "turntaking.markov.edo": ["DO", "EDO"],
    "turntaking.markov.gedo": ["GeneralisedEDO"],
    "turntaking.markov.independent": ["Independent"],
    "turntaking.markov.ising": ["Ising"],
    "turntaking.neural.model": ["Neural"],
    "turntaking.markov.ngram": ["NGram"],
    "turntaking.markov.oracle": ["Oracle"],
    "turntaking.perplexity": ["Perplexity", "perplexity"],
    "turntaking.registry": ["turn_taking_model"],
    "turntaking.simulation": ["simulate"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'turnscope' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"turnscope.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
