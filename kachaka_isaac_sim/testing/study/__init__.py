"""Shift studies: a stream of orders, a plain dispatcher, and what each fleet makes of it."""
