# `--profile measured`: what is known of real robots, where robot.yaml chooses what is handier.
version: 1

cameras:
  front: &recorded                # observed on a front camera; assumed for the back one
    size: [1280, 720]
    focal: [509.8, 504.4]
    centre: [627.7, 348.6]
  back: *recorded
  tof_on_charger: false           # official

commands:
  accept_while_paused: true       # observed
  restart_resumes: false          # observed

lidar:
  rays_spread: [-3, 5]            # observed: 617 to 625
  dropouts: [0.02, 0.10]          # observed
  sleeps: true                    # official on the charger, observed when standing

docking:
  exit_either_way: true           # official

auto_homing:
  enabled: true                   # official

battery:
  bridge_fields_only: true        # official
