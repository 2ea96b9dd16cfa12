"""The sorting cell as plain data: its dimensions, and the bodies that it is built of."""
