"""The physics engines, and the protocol that they all implement."""
