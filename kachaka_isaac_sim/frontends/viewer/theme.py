"""The page's colours."""

import viser

Colour = tuple[int, int, int]

ACCENT: Colour = (34, 139, 230)
ROUTE: Colour = (0, 110, 255)
TRAIL: Colour = (255, 255, 255)
SCAN: Colour = (255, 40, 70)
PLACE: Colour = (0, 128, 112)
CHARGER: Colour = (30, 160, 50)
SHELF_HOME: Colour = (110, 70, 190)
STRUCK: Colour = (255, 0, 0)
FAILURE: Colour = (255, 0, 200)
GHOST: Colour = (90, 200, 255)
GOOD: Colour = (81, 207, 102)
WARNING: Colour = (252, 196, 25)
BAD: Colour = (255, 107, 107)
MUTED: Colour = (144, 150, 160)
SKY: Colour = (44, 52, 68)
GROUND: Colour = (18, 21, 28)

PANEL_WIDTH = 300  # px


def css(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


def apply_theme(server: viser.ViserServer) -> None:
    server.gui.configure_theme(
        dark_mode=True, show_logo=False, show_share_button=False, brand_color=ACCENT
    )
    server.gui.main_panel.dock_right()
    server.gui.main_panel.set_width(PANEL_WIDTH)
