"""The real server around a simulation whose insides a test can reach, as with `Rig`."""

import contextlib
import math
import threading

from kachaka_api import KachakaApiClient

from kachaka_isaac_sim.frontends.grpc.server import serving
from kachaka_isaac_sim.scene.files.bundle import MapStore
from kachaka_isaac_sim.sim.runner import Pace, Runner
from tests.driver import call_control
from tests.rig import make_simulation, request

HELD = Pace.steady(0)  # time passes only in `Served.run`
FLAT_OUT = Pace.steady(math.inf)


class Served:
    def __init__(self, *settings, data_dir, pace=FLAT_OUT, **options):
        self.simulation = make_simulation(*settings, **options)
        self.robot = self.simulation.robots[0]
        self.runner = Runner(self.simulation, pace)
        self._stack = contextlib.ExitStack()
        self.server = self._stack.enter_context(
            serving(self.runner, MapStore(data_dir), "127.0.0.1", 0)
        )
        self.address = self.server.addresses[0]
        self._thread = threading.Thread(target=self._run)
        self._thread.start()
        self.client = KachakaApiClient(self.address)
        self.stub = self.client.stub

    def _run(self):
        with contextlib.closing(self.simulation.engine):  # its OpenGL context is this thread's
            self.runner.run()

    def control(self, method, **arguments):
        return call_control(self.address, method, **arguments)

    def post(self, name, /, *values):
        return self.runner.post(request(name, *values))

    def state(self):
        return self.control("State")

    def run(self, seconds):
        def advance():
            for _ in range(self.simulation.clock.ticks_in(seconds)):
                self.simulation.advance()

        self.runner.call(advance).result()

    def close(self):
        self.runner.stop()
        self._thread.join()
        self._stack.close()
