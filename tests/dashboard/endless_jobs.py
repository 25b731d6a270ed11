"""Streamlit's command, for a dashboard whose long jobs never end, however fast the machine."""

import math
import time
from contextlib import contextmanager

from streamlit.web.cli import main

from nngp_core import progress
from nngp_dashboard.work import heavy, turns

job = heavy.job


@contextmanager
def endless_if_long(label, seconds, **options):
    long = seconds > 1
    with job(label, math.inf if long else seconds, **options):
        while long:
            progress.report(0.5)
            time.sleep(0.01)
        yield


if __name__ == "__main__":
    heavy.job, turns.ALLOWANCES = endless_if_long, (*turns.ALLOWANCES[:-1], math.inf)
    main()
