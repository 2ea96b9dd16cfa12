"""The controls that belong to no single system. Every file here is registered by itself."""
