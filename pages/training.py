"""Gradient descent at infinite width, beside real networks and the Bayesian posterior."""

import numpy as np
import streamlit as st

from nngp_dashboard import page
from nngp_dashboard.figures import training as draw
from nngp_dashboard.gestures import editing, picking
from nngp_dashboard.lessons.training import EXAMPLES, NOISE, POINTS, TIME
from nngp_dashboard.point_table import point_table
from nngp_dashboard.scenes import training as scene
from nngp_dashboard.settings import SEED, WIDTH

settings = page.settings()
network, time, points = settings.network, settings[TIME], settings[POINTS] or EXAMPLES
trained = scene.trained(network, points, time)
posterior = scene.posterior(network, points, settings[NOISE])

if settings.view == "descent":
    history = scene.real(network, points, time, settings[WIDTH], settings[SEED])
    real = scene.real_traces(history, time, settings[WIDTH])
    loss = scene.loss_figure(network, points, history, time)
    beside = picking(loss, x=TIME, position=scene.place_on_axis)
else:
    history, real, beside = None, [], draw.spreads(trained, posterior)

functions = draw.functions(trained, posterior, np.array(points), real, scene.title(time))
page.show(editing(functions, POINTS, points), beside)
page.numbers(*scene.readings(trained, posterior, history))
if settings.view == "descent" and history is None:
    st.info(scene.too_large(network))
page.snippet(scene.snippet(settings, points))
with page.below():
    point_table("Edit the training data in a table", POINTS, points)
