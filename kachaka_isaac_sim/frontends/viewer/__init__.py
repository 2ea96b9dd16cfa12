"""The browser front end. `server.viewing` is its one entrance."""
