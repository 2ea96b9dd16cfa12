"""An application that polls once a second, in lockstep, against the same deliveries flat out.

Run: python -m benchmarks.lockstep
"""

import statistics
import subprocess
import sys

from benchmarks.process import server
from benchmarks.served import FLAT_OUT, delivery_speed

_ROUNDS = 5
_DELIVERIES = 10
# It prints its real-time factor. The system's count of elapsed time stays real in lockstep.
_APPLICATION = f"""
import os, time, kachaka_api
client = kachaka_api.KachakaApiClient(os.environ["KACHAKA_SIM_ADDRESS"])
simulated, wall = time.monotonic(), os.times().elapsed
for _ in range({_DELIVERIES}):
    for command, arguments in ((client.move_shelf, ("S01", "L01")), (client.return_home, ())):
        command(*arguments, wait_for_completion=False)
        while client.is_command_running():
            client.get_robot_pose()
            time.sleep(1)
        assert client.get_last_command_result()[0].success
print((time.monotonic() - simulated) / (os.times().elapsed - wall))
"""


def main() -> None:
    command = [sys.executable, "-m", "kachaka_isaac_sim", "run", "--headless", "--no-cameras"]
    command += ["--", sys.executable, "-c", _APPLICATION]
    rounds = []
    for _ in range(_ROUNDS):
        with server(*FLAT_OUT) as running:
            flat_out = delivery_speed(running, ["L01"] * _DELIVERIES)
        lockstep = float(subprocess.run(command, capture_output=True, check=True).stdout)
        rounds.append((flat_out, lockstep, lockstep / flat_out))
    titles = ("Flat out (× real time)", "In lockstep (× real time)", "Lockstep over flat out")
    for title, values in zip(titles, zip(*rounds, strict=True), strict=True):
        print(f"{title}: {statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})")


if __name__ == "__main__":
    main()
