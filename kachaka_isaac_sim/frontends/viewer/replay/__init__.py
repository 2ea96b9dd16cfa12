"""The page of a replay. viser has no slider with marks to click, so its bar is our own HTML."""
