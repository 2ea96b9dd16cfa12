"""Turn once in place, and save the front camera's pictures with the detections drawn in.

Start `scripts/run_sim.sh`, then run: .venv/bin/python examples/detection_demo.py [HOST:PORT]
"""

import argparse
import math
import sys
from pathlib import Path
from typing import Any

from kachaka_api import KachakaApiClient
from kachaka_api.util.vision import OBJECT_LABEL, get_bbox_drawn_image


def main() -> None:
    parser = argparse.ArgumentParser(description="Turn once and save what the robot detects.")
    parser.add_argument("target", nargs="?", default="127.0.0.1:26400", metavar="HOST:PORT")
    parser.add_argument("--output", type=Path, default=Path("detections"), metavar="FOLDER")
    parser.add_argument("--views", type=int, default=8, help="pictures in the turn")
    arguments = parser.parse_args()
    client = KachakaApiClient(arguments.target)
    arguments.output.mkdir(parents=True, exist_ok=True)

    for view in range(arguments.views):
        image: Any = client.get_front_camera_ros_compressed_image()
        objects: Any = client.get_object_detection()[1]
        path = arguments.output / f"view_{view:02}.png"
        get_bbox_drawn_image(image, objects).save(path)
        seen = [f"{OBJECT_LABEL[each.label]} at {each.distance_median:.1f} m" for each in objects]
        print(f"{path}: {', '.join(seen) or 'nothing'}")
        result = client.rotate_in_place(math.tau / arguments.views)
        if not result.success:
            sys.exit(f"the turn failed with {result.error_code}")


if __name__ == "__main__":
    main()
