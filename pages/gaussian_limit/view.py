"""Pairs of values with predicted and observed ellipses, and what width does to them."""

from collections.abc import Iterator

from nngp_dashboard.page.gestures import picking
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import SEED, WIDTH, Settings
from nngp_dashboard.scenes import convergence
from nngp_dashboard.scenes.stages import GRID, X, nearest
from pages.gaussian_limit import pairs
from pages.gaussian_limit import width as widening
from pages.gaussian_limit.lesson import STAGE, STAGE_NAMES, X2
from pages.gaussian_limit.snippet import curves_snippet, pairs_snippet, width_snippet


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the open view, and before it the theory, if that can stand alone."""
    network, width, seed = settings.network, settings[WIDTH], settings[SEED]
    x, pair = settings[X], (settings[X], settings[X2])
    networks = pairs.networks(network, width)
    match settings.view:
        case "pairs":
            yield pairs.theory(network, pair)
            for count in dict.fromkeys((pairs.FEWEST, networks)):
                clouds = pairs.clouds(network, pair, width, count, seed)
                yield Scene(
                    [pairs.scatter(cloud) for cloud in clouds],
                    under_each=[pairs.covariances(cloud) for cloud in clouds],
                    snippet=pairs_snippet(settings, pair, count),
                )
        case "curves":
            pair = GRID[nearest(pair[0])].item(), GRID[nearest(pair[1])].item()
            stage = STAGE_NAMES.index(settings[STAGE])
            cloud = pairs.clouds(network, pair, width, networks, seed)[stage]
            curves, dots = pairs.from_curves(cloud, network, width, seed)
            yield Scene(
                [picking(curves, x=X2), dots],
                [*pairs.covariances(cloud), *pairs.means(cloud)],
                height=270,
                thumbnails=pairs.others(network, cloud.stage, width, seed),
                snippet=curves_snippet(settings, pair, len(cloud.values)),
            )
        case "width":
            limit, law = widening.theory(network, x, width)
            yield Scene([limit, picking(law, x=WIDTH)])
            histogram = widening.histogram(network, x, width, seed)
            yield Scene(
                [histogram, picking(widening.kurtosis(network, x, width, seed), x=WIDTH)],
                widening.readings(network, x, width, seed),
                snippet=width_snippet(settings, widening.networks(network, width)),
            )
        case _:
            yield convergence.scene(settings)
