"""The memory of a simulator that makes deliveries for hours.

Run: python -m benchmarks.endurance [--hours 24] [OPTIONS OF serve]
"""

import argparse

from kachaka_api import KachakaApiClient

from benchmarks.process import server

_HOUR = 3600  # s


def main() -> None:
    parser = argparse.ArgumentParser(description="Watch the memory through hours of deliveries.")
    parser.add_argument("--hours", type=int, default=24)
    arguments, options = parser.parse_known_args()
    with server("--realtime", "auto", *options) as running:
        client, deliveries = KachakaApiClient(running.address), 0
        for hour in range(1, arguments.hours + 1):
            while running.simulated_time() < hour * _HOUR:
                if not (client.move_shelf("S01", "L01").success and client.return_home().success):
                    raise RuntimeError("a delivery failed")
                client.get_front_camera_ros_compressed_image()
                client.get_ros_laser_scan()
                deliveries += 1
            print(
                f"hour {hour}: {running.peak_megabytes():.1f} MB, {deliveries} deliveries",
                flush=True,
            )


if __name__ == "__main__":
    main()
