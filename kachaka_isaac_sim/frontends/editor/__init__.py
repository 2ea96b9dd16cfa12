"""The page on which a layout is drawn."""
