"""Isaac Sim's own indoor scenes, which lie on NVIDIA's asset server."""

from kachaka_isaac_sim.errors import InputError

PREFIX = "isaac:"
_FILES = {
    "simple_room": "Simple_Room/simple_room.usd",
    "office": "Office/office.usd",
    "hospital": "Hospital/hospital.usd",
    "warehouse": "Simple_Warehouse/warehouse.usd",
    "warehouse_multiple_shelves": "Simple_Warehouse/warehouse_multiple_shelves.usd",
    "warehouse_with_forklifts": "Simple_Warehouse/warehouse_with_forklifts.usd",
    "full_warehouse": "Simple_Warehouse/full_warehouse.usd",
}


def asset_of(name: str) -> str:
    """Its path below the asset root, from a name such as `isaac:office`."""
    if file := _FILES.get(name.removeprefix(PREFIX)):
        return f"Isaac/Environments/{file}"
    names = ", ".join(PREFIX + each for each in _FILES)
    raise InputError(f"{name[:60]}: Isaac Sim has no such scene; its indoor scenes are {names}")
