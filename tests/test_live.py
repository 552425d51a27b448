"""The checks of `doctor --live`, on the real web with your own settings. TEST_LIVE=1 turns them on."""

import os

import pytest

from researcher import config
from researcher.ui.live import live_checks

from .conftest import ROOT

CHECKS = live_checks(config.load(home=ROOT)) if os.environ.get("TEST_LIVE") else {"live": None}


@pytest.fixture
def private_environment():
    """These need your keys and proxy."""


@pytest.mark.skipif(not os.environ.get("TEST_LIVE"), reason="set TEST_LIVE=1 to try the real web")
@pytest.mark.parametrize("name", CHECKS)
def test_live(name):
    assert CHECKS[name]()
