"""The exercises of /data."""

from nngp_dashboard.course.exercises import Predict
from nngp_dashboard.page.settings import SEED, Settings
from nngp_tables.bundled import EXAMPLES
from nngp_tables.learning import LINEAR, Comparison
from pages.data.lesson import TABLE
from pages.data.study import Question, example


def _comparison(settings: Settings) -> Comparison:
    name = settings[TABLE]
    question = Question(EXAMPLES[name].target, (), False)
    return example(name).comparison(question, settings[SEED], None)


def _against_a_line(settings: Settings) -> float:
    result = _comparison(settings)
    return 100 * result.rmse() / result.rmse(LINEAR)


def _outside(settings: Settings) -> float:
    quantiles = _comparison(settings).values().cdf
    return float(((quantiles < 0.1) | (quantiles > 0.9)).sum())


EXERCISES = (
    Predict(
        name="line",
        question="An infinite network and a straight line learn from the same diabetes table. "
        "How large is the network's held-out error, in percent of the line's?",
        given={"table": "diabetes"},
        quantity="percent",
        measure=_against_a_line,
        within=8,
        hint="Ten measurements cannot say much about next year. What can a better model remove of "
        "an error that is mostly noise?",
        why="With few rows and much noise there is little for a flexible model to gain. A Bayesian "
        "one loses little, too.",
        right="100",
        wrong="60",
    ),
    Predict(
        name="honest",
        question="About 90 patients are held out, and the network gives each a band that it is 80% "
        "sure of. How many fall outside their band?",
        given={"table": "diabetes"},
        quantity="patients",
        measure=_outside,
        within=8,
        hint="What does 80% sure mean, if it is true? Luck moves the count by about 4.",
        why="An honest model is wrong as often as it says. No misses at all would mean that its "
        "bands were too wide.",
        right="18",
        wrong="0",
    ),
)
