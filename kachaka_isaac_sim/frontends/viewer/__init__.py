"""The browser front end. Its entrances are `viewing` and `viewing_replay` in `server`."""
