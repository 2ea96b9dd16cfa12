"""The simulator inside a Python program or a pytest test."""
