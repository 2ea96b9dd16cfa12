"""Python runs this at its start, as `kachaka-sim run` puts this folder on PYTHONPATH.

Any Python may come here, so the syntax is old.
"""

import importlib
import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))


def _run_the_next_one() -> None:
    """The environment may have a file of this name too, which ours hides."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]
    ours = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


def _join(address: str) -> None:
    """Loads the client by its path, as the rest of our package may not be installed."""
    from importlib import util

    name, file = "_kachaka_lockstep", os.path.join(_HERE, os.pardir, "client", "__init__.py")
    spec = util.spec_from_file_location(name, os.path.normpath(file))
    assert spec
    assert spec.loader
    sys.modules[name] = package = util.module_from_spec(spec)
    spec.loader.exec_module(package)
    importlib.import_module(name + ".joining").join_for_good(address)


def _is_an_application() -> bool:
    """Our own command line, as in `kachaka-sim ctl`, needs no simulated clock."""
    words = [os.path.basename(word) for word in getattr(sys, "orig_argv", [])[1:3]]
    is_ours = words[:1] in (["kachaka-sim"], ["kachaka-sim.exe"])
    is_ours = is_ours or words == ["-m", "kachaka_isaac_sim"]
    return sys.version_info >= (3, 10) and sys.implementation.name == "cpython" and not is_ours


try:
    _run_the_next_one()
finally:
    if os.environ.get("KACHAKA_SIM_LOCKSTEP") and _is_an_application():
        try:
            _join(os.environ["KACHAKA_SIM_LOCKSTEP"])
        except Exception as error:  # it must not go on, as it might call a real robot
            sys.stderr.write(
                "kachaka-sim: cannot join the simulator's clock: " + repr(error) + "\n"
            )
            sys.stderr.flush()
            os._exit(1)
