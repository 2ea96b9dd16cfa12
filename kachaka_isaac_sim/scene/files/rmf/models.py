"""What stands for Open-RMF's models, which a building names without their sizes.

Footprints were measured on the thumbnails of Open-RMF's traffic editor. Heights are estimates.
"""

import math
from typing import NamedTuple

from kachaka_isaac_sim.geometry import Pose, Vector3


class StandIn(NamedTuple):
    type: str  # of a layout's furniture
    size: Vector3  # m
    ahead: float = 0.0  # m from the model's origin to its middle
    is_turned: bool = False  # it faces the way of the model's yaw, where most face to its right

    def pose(self, model: Pose) -> Pose:
        return model.compose(Pose(yaw=0.0 if self.is_turned else -math.pi / 2)).ahead(self.ahead)


_BED = StandIn("bed", (2.16, 1.1, 0.7), 0.08, is_turned=True)
_CABINET = StandIn("box", (0.45, 0.82, 1.8))
_CUBICLE = StandIn("counter", (0.86, 1.36, 1.2))
_OFFICE_CHAIR = StandIn("pillar", (0.6, 0.6, 0.9), -0.08)
_ROW_OF_SEATS = StandIn("sofa", (0.46, 1.57, 0.8), 0.24, is_turned=True)
_TREE = StandIn("plant", (0.6, 0.6, 2.2))

FURNITURE = {
    "AdjTable": StandIn("table", (0.82, 1.61, 0.75)),
    "Ambulance2": StandIn("box", (2.4, 6.14, 2.2)),
    "BathroomSink": StandIn("counter", (0.46, 0.51, 0.85), 0.23),
    "BedsideTable": StandIn("box", (0.5, 0.58, 0.7)),
    "BigCubicle": _CUBICLE,
    "Bookshelf": StandIn("bookcase", (0.41, 0.93, 1.2), 0.19),
    "Cafe table": StandIn("table", (0.92, 0.92, 0.75)),
    "CGMVanguard": _BED,
    "Chair": StandIn("table", (0.58, 0.51, 0.45)),
    "CoffeeTable": StandIn("table", (0.73, 0.73, 0.45)),
    "ConfTable": StandIn("table", (1.31, 3.43, 0.75)),
    "Construction Cone": StandIn("pillar", (0.5, 0.5, 0.7)),
    "Desk": StandIn("table", (0.85, 0.49, 0.75)),
    "DeskChair": StandIn("pillar", (0.62, 0.62, 0.9)),
    "DigitalKiosk": StandIn("box", (1.11, 0.34, 1.8)),
    "Drawer": StandIn("box", (0.51, 0.41, 0.6)),
    "ElderLadyPatient": _BED,
    "ElderMalePatient": _BED,
    "ElectronicsRecycling": StandIn("box", (0.53, 0.7, 1.1), 0.29),
    "EscalatorStart": StandIn("box", (1.51, 4.45, 1.0)),
    "FoodCourtBenchShort": StandIn("box", (0.94, 0.35, 0.45)),
    "FoodCourtTable1": StandIn("table", (0.94, 0.62, 0.75)),
    "Fountain": StandIn("pillar", (1.81, 1.81, 0.6)),
    "Fridge": StandIn("box", (0.55, 0.59, 1.6)),
    "HeadphonesRack1": StandIn("box", (0.67, 0.45, 1.6)),
    "IVStand": StandIn("pillar", (0.44, 0.44, 0.15)),
    "KitchenCountertop": StandIn("counter", (0.75, 2.31, 0.9), is_turned=True),
    "KitchenSink": StandIn("counter", (0.77, 0.8, 0.9)),
    "Lamp Post": StandIn("pillar", (0.3, 0.3, 2.2)),
    "LampAndStand": StandIn("box", (0.53, 0.62, 0.7)),
    "LitterBin": StandIn("pillar", (0.45, 0.45, 0.8)),
    "MainTable": StandIn("table", (1.01, 2.42, 0.75)),
    "MetalCabinet": _CABINET,
    "MetalCabinetYellow": _CABINET,
    "MiniSofa": StandIn("sofa", (0.72, 0.68, 0.8)),
    "MopCart2": StandIn("box", (0.82, 0.95, 1.0)),
    "MopCart3": StandIn("box", (0.64, 0.64, 1.0), 0.06),
    "NormalBed": StandIn("bed", (2.03, 1.04, 0.5), is_turned=True),
    "NurseDesk": StandIn("counter", (1.0, 4.88, 1.1)),
    "NurseTable": StandIn("table", (0.58, 2.48, 0.75), 0.04),
    "Oak tree": _TREE,
    "OfficeChairBlack": _OFFICE_CHAIR._replace(ahead=0.0),
    "OfficeChairBlue": _OFFICE_CHAIR,
    "OfficeChairGrey": _OFFICE_CHAIR,
    "ParkingTrolleyMax": StandIn("box", (1.25, 0.91, 1.0)),
    "PatientWheelChair": StandIn("box", (0.65, 1.13, 1.2)),
    "Pine Tree": _TREE,
    "PotatoChipChair": _ROW_OF_SEATS,
    "SmallCubicle": _CUBICLE,
    "Sofa": StandIn("sofa", (1.05, 1.81, 0.85), is_turned=True),
    "SquareShelf": StandIn("bookcase", (0.39, 0.78, 0.8)),
    "StorageRack": StandIn("rack", (0.72, 1.27, 1.8)),
    "Suitcase1": StandIn("box", (0.49, 0.29, 0.7)),
    "Suitcase2": StandIn("box", (0.35, 0.21, 0.55)),
    "SurgicalTrolleyMed": StandIn("box", (0.5, 1.11, 0.9)),
    "SUV": StandIn("box", (2.64, 5.07, 1.8)),
    "Table": StandIn("table", (0.81, 1.52, 0.75)),
    "Toilet": StandIn("box", (0.73, 0.58, 0.45), -0.07, is_turned=True),
    "TrashBin": StandIn("box", (0.37, 0.27, 0.5)),
    "VendingMachine": StandIn("box", (0.93, 0.62, 1.8)),
    "WhiteCabinet": StandIn("box", (0.45, 0.9, 1.8)),
    "WhiteChipChair": _ROW_OF_SEATS,
    "WoodenChair": StandIn("table", (0.37, 0.41, 0.45)),
}
PEOPLE = ("FemaleVisitor", "MaleVisitorOnPhone", "Nurse", "OpScrubs", "Scrubs", "Standing person")
