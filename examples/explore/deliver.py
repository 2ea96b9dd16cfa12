import sys
import time

from kachaka_api import KachakaApiClient

robot = KachakaApiClient(sys.argv[1])
robot.move_shelf("S01", "L01", wait_for_completion=False)
while robot.is_command_running():
    time.sleep(0.5)
print("Delivered")
