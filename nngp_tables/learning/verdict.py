"""Put held-out results into plain words. The first model is the NNGP; the others are its rivals.

A difference is measured in standard errors of the row-by-row difference: within one it is a tie,
and beyond two it is clear. With few rows it takes more than two, by Student's t.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from nngp_core.typing import Array
from nngp_tables.messages import amount, quote

_NEGLIGIBLE = 0.01  # of a loss; and for a log loss, which may be near 0, in nats as well
_TIE, _CLEAR = 1.0, 2.0


def on_values(errors: dict[str, Array], of_average: Array, coverage: float) -> str:
    """Judge a regression by each model's errors, those of the plain average, and the 95% band."""
    losses = {name: error**2 for name, error in errors.items()}
    shown = {name: amount(float(np.sqrt(loss.mean()))) for name, loss in losses.items()}
    sentences = [_rank(losses, "RMSE", shown)]
    if _lead(next(iter(losses.values())), of_average**2) <= _TIE:
        rmse = amount(float(np.sqrt(np.mean(of_average**2))))
        sentences.insert(
            0, f"Warning: the NNGP does no better than the plain average (RMSE {rmse})."
        )
    low, high = stats.binom.interval(0.95, len(of_average), 0.95)
    inside = round(coverage * len(of_average))
    fault = "too narrow" if inside < low else "wider than needed" if inside > high else ""
    judgement = f"so it is {fault}" if fault else "which is within chance of 95%"
    sentences.append(f"The NNGP's 95% band holds {coverage:.1%} of them, {judgement}.")
    return " ".join(sentences)


def on_classes(
    losses: dict[str, Array], right: dict[str, NDArray[np.bool_]], commonest: str
) -> str:
    """Judge a classification by each row's log loss. The last model always says `commonest`."""
    ours, *_, plain = losses
    shown = {name: f"{loss.mean():.3f}" for name, loss in losses.items()}
    ranking = _rank(losses, "log loss", shown, _NEGLIGIBLE)
    if _lead(np.where(right[ours], 0.0, 1.0), np.where(right[plain], 0.0, 1.0)) > _TIE:
        return ranking
    always = (
        f"always answering {quote(commonest)}, which is right {right[plain].mean():.1%} of the time"
    )
    if _lead(losses[ours], losses[plain]) > _CLEAR:
        return f"{ranking} Use its probabilities: its labels do not clearly beat {always}."
    warning = "Warning: the NNGP shows no sign of having learnt anything"
    return f"{warning}, and does no better than {always}. {ranking}"


def _lead(ours: Array, theirs: Array) -> float:
    """Return by how many standard errors our loss is the smaller."""
    gain = theirs - ours
    if abs(gain.mean()) <= _NEGLIGIBLE * theirs.mean() or len(gain) < 2:
        return 0.0
    # Relative to the mean, because the square of a squared error soon overflows.
    return float(np.sign(gain.mean()) / max(stats.sem(gain / gain.mean()), 1e-9))


def _rank(losses: dict[str, Array], measure: str, shown: dict[str, str], least: float = 0.0) -> str:
    """Compare the NNGP with its best rival. A difference in mean loss under `least` is a tie."""
    ours, *rivals = losses
    best = min(rivals, key=lambda name: float(losses[name].mean()))
    lead = _lead(losses[ours], losses[best])
    rival = "the " + (best if best[1].isupper() else best.lower())
    if abs(lead) <= _TIE or abs(np.mean(losses[best] - losses[ours])) < least:
        outcome = f"ties with {rival}"
    elif abs(lead) <= stats.t.ppf(stats.norm.cdf(_CLEAR), len(losses[ours]) - 1):
        outcome = f"is {'ahead of' if lead > 0 else 'behind'} {rival}, though that may be chance"
    else:
        outcome = f"beats the best rival, {rival}" if lead > 0 else f"loses to {rival}"
    evidence = (
        f"{measure} {shown[ours]} against {shown[best]} on {len(losses[ours]):,} held-out rows"
    )
    return f"The NNGP {outcome}: {evidence}."
