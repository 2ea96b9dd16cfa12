from kachaka_isaac_sim.cli.main import main

main()
