"""The process that the controls of /regression describe."""

from nngp_core import GaussianProcess
from nngp_dashboard.page.settings import NOISE, Settings
from nngp_dashboard.scenes.data_sets import SIGNAL


def prior(settings: Settings) -> GaussianProcess:
    """Return the process before it has seen data."""
    return GaussianProcess(
        settings.network.kernel,
        noise_variance=settings[NOISE] ** 2,
        signal_variance=settings[SIGNAL] ** 2,
    )
