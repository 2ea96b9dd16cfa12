# Run: kachaka-sim scenario examples/scenarios/own_program.yaml
version: 1
name: The example program on a slow network
program: python ../deliver_shelf.py {address}

faults:
  - {fault: latency, round_trip: 0.05}

expect:
  shelves: {S01: S01_home}
  charging: true
