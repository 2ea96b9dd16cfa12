"""Uploads and downloads of maps, and a picture to upload."""

import io

from kachaka_api import pb2
from PIL import Image, ImageDraw


def exported(sim, map_id="room"):
    *chunks, end = sim.stub.ExportMap(pb2.ExportMapRequest(map_id=map_id))
    assert end.end_of_stream.result.success
    return b"".join(chunk.middle_of_stream.data for chunk in chunks)


def pieces(data, size):
    return (data[start : start + size] for start in range(0, len(data), size))


def import_bundle(sim, data, size=1_000_000):
    return sim.stub.ImportMap(pb2.ImportMapRequest(data=piece) for piece in pieces(data, size))


def import_image(sim, data, charger=(0.5, 1.0, 0.0), resolution=0.05):
    pose = pb2.Pose(x=charger[0], y=charger[1], theta=charger[2])
    settings = pb2.ImportImageAsMapRequest(charger_pose=pose, resolution=resolution)
    chunks = [pb2.ImportImageAsMapRequest(data=piece) for piece in pieces(data, 1_000_000)]
    return sim.stub.ImportImageAsMap(iter([settings, *chunks]))


def saved(image, kind="PNG"):
    buffer = io.BytesIO()
    image.save(buffer, kind)
    return buffer.getvalue()


def two_rooms():
    """8 × 4 m at 5 cm. A wall at x = 4 has a doorway from y = 2.5 to 3.5."""
    image = Image.new("L", (160, 80), 255)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, 159, 79), outline=0, width=4)
    draw.rectangle((80, 0, 81, 79), fill=0)
    draw.rectangle((80, 10, 81, 29), fill=255)
    return image
