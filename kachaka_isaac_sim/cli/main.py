"""The entry point. Subcommands import the heavy modules themselves, so that `ctl` starts fast."""

import io
import os
import sys
from typing import NoReturn

import click

from kachaka_isaac_sim.cli.ctl import ctl
from kachaka_isaac_sim.cli.doctor import doctor
from kachaka_isaac_sim.cli.edit import edit
from kachaka_isaac_sim.cli.explore import explore
from kachaka_isaac_sim.cli.export_usd import export_usd
from kachaka_isaac_sim.cli.import_plan import import_plan
from kachaka_isaac_sim.cli.init import init
from kachaka_isaac_sim.cli.nav_bridge import nav_bridge
from kachaka_isaac_sim.cli.replay import replay
from kachaka_isaac_sim.cli.run import run
from kachaka_isaac_sim.cli.scenario import scenario
from kachaka_isaac_sim.cli.serve import serve
from kachaka_isaac_sim.cli.snapshot import snapshot
from kachaka_isaac_sim.errors import InputError, KachakaSimError

_ENVIRONMENT = {
    "GRPC_VERBOSITY": "NONE",  # we report its failures ourselves
    "OPENBLAS_NUM_THREADS": "1",  # our matrices are tiny, and its threads spin
}


@click.group(
    commands=[
        *(init, serve, run, ctl, doctor, export_usd, snapshot, import_plan, edit),
        *(scenario, explore, replay, nav_bridge),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="kachaka-isaac-sim")
def cli() -> None:
    """An unofficial simulator of the Kachaka mobile robot."""


def main() -> None:
    added = {key: value for key, value in _ENVIRONMENT.items() if key not in os.environ}
    os.environ.update(added)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console's code page may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        cli.main(prog_name="kachaka-sim", standalone_mode=False, obj=list(added))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(error.format_message(), status=2)
    except KachakaSimError as error:
        _fail(str(error), status=2 if isinstance(error, InputError) else 1)
    except OSError as error:
        if not error.filename:
            raise
        _fail(f"{error.filename!s:.200}: {error.strerror}", status=2)
    except click.Abort:
        sys.exit(130)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"kachaka-sim: {' '.join(message.split())}", err=True)
    sys.exit(status)
