"""The RPCs by topic. Each is a method whose name is the RPC's in snake case."""
