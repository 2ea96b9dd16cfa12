# Frozen: the keys of format version 1 that cannot stand beside `steps`. Do not edit.
version: 1
program: [python, -c, "raise SystemExit(3)", "{address}"]
expect:
  exit_status: 3
