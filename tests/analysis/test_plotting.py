import io

import matplotlib
import pytest
from matplotlib import pyplot
from talkers import meeting

import turnscope as ts
from turnscope.analysis.plotting import FIGURES

matplotlib.use("agg")

TALK = ts.Conversation({"A": [(0, 3), (20, 22)], "B": [(2, 6)]}, laughter={"B": [(6, 7)]})


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.mark.parametrize("figure", FIGURES)
def test_each_figure_draws_even_with_little_to_show_and_odd_names(figure):
    talk = meeting("m", ("slow", "brisk", "plain"), 0)[0]
    odd = ts.Conversation({"</title><script>\"' {{7*7}} $\\x$": [(0, 3)], "B": []})
    for source in (talk, ts.analyze(odd)):
        ax = ts.plot(source, figure, layers=("laughter", "acts"))
        ax.figure.savefig(io.BytesIO(), format="svg")
        assert ax.get_xlabel()
        assert ax.has_data()


def test_the_chronogram_shows_the_chosen_part():
    ax = ts.plot(TALK, start=1, end=10)
    assert ax.get_xlim() == (1, 10)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["A", "B"]
    assert [path.vertices[:2, 0].tolist() for path in ax.collections[0].get_paths()] == [[0, 3], [2, 6]]


@pytest.mark.parametrize(("layers", "labels"), [((), ["speech"]), ("laughter", ["speech", "laughter"])])
def test_the_chronogram_shows_the_chosen_layers(layers, labels):
    assert [bars.get_label() for bars in ts.plot(TALK, layers=layers).collections] == labels


@pytest.mark.parametrize("figure", ["chronogram", "surprise", "hotspots"])
def test_a_view_may_be_longer_than_any_recording(figure):
    three_days = 3 * 24 * 3600
    assert ts.plot(TALK, figure, end=three_days).get_xlim() == (0, three_days)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"figure": "pie"}, "no figure"), ({"layers": ["gaze"]}, "no figure"), ({"start": 5, "end": 5}, "before the end")],
)
def test_bad_choices_are_refused(options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.plot(TALK, **options)
