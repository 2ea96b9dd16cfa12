"""Corrects the ROS wheels' CMake files, which name paths of the machine that built them."""

import re
import sys
import sysconfig
from pathlib import Path

import numpy as np

_CORRECTIONS = {
    r"/opt/python/[^;\"]*/numpy/_core/include": np.get_include(),
    r"/opt/python/[^;\"]*/include/python3\.\d+": sysconfig.get_path("include"),
    r"/usr/lib64/libtinyxml2\.so;": "",
    r"lttng-ust;": "",
}


def main() -> None:
    for path in Path(sys.prefix, "share").rglob("*.cmake"):
        text = original = path.read_text()
        for pattern, replacement in _CORRECTIONS.items():
            text = re.sub(pattern, replacement, text)
        if text != original:
            path.write_text(text)


if __name__ == "__main__":
    main()
