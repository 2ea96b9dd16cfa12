"""The light and the backdrop."""

import numpy as np
import viser

from kachaka_isaac_sim.viewer import theme


def add_lighting(scene: viser.SceneApi) -> None:
    scene.configure_default_lights(enabled=False, cast_shadow=False)
    scene.configure_environment_map(None)
    scene.add_light_hemisphere(
        "/sky", ground_color=(170, 165, 160), intensity=1.7, position=(0.0, 0.0, 1.0)
    )
    scene.add_light_directional(
        "/sun", color=(255, 248, 236), intensity=1.7, position=(-3.0, -2.0, 7.0)
    )
    gradient = np.linspace([theme.SKY] * 2, [theme.GROUND] * 2, 256)
    scene.set_background_image(gradient.astype(np.uint8), format="png")
