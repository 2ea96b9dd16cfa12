import contextlib
import itertools
import os
from dataclasses import dataclass

import pytest
from kachaka_api import KachakaApiClient
from std_srvs.srv import SetBool

from tests.driver import call_control
from tests.process import started
from tests.ros.probe import Probe

# Each test has a domain of its own, where nothing lingers from the one before.
_domains = itertools.cycle(range(60, 100))


@dataclass
class Simulator:
    ros: Probe
    address: str
    environment: dict
    process: object = None

    def __post_init__(self):
        self.client = KachakaApiClient(self.address)

    def state(self):
        return call_control(self.address, "State")


@pytest.fixture
def domain():
    """A probe, and the environment in which other processes join it."""
    number = next(_domains)
    with contextlib.closing(Probe(number)) as probe:
        yield probe, os.environ | {"ROS_DOMAIN_ID": str(number)}


@pytest.fixture
def start(domain):
    """Starts a simulator with the given options."""
    probe, environment = domain
    with contextlib.ExitStack() as stack:

        def start(*options):
            process, address = stack.enter_context(started("--ros", *options, env=environment))
            stack.callback(process.wait)
            stack.callback(process.terminate)  # so that DDS frees its shared memory
            return Simulator(probe, address, environment, process)

        yield start


@pytest.fixture
def sim(request):
    """A simulator in the default room: a new one, or the one that --running names."""
    option = request.config.getoption
    if not option("running"):
        yield request.getfixturevalue("start")("--realtime", "auto")
        return
    with contextlib.closing(Probe(None)) as probe:
        if not option("no_reset"):
            assert probe.call(SetBool, "sim/reset", data=option("clear_map")).success
        yield Simulator(probe, option("running"), dict(os.environ))
