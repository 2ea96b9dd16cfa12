# `--profile field`: as imprecise and as slow as owners have recorded. It lies over measured.yaml,
# and robot.yaml says what each key means.
version: 1

drive:
  max_linear_vel_auto: 0.625      # m/s, observed: 0.59 to 0.66
  max_linear_vel_towing: 0.70     # m/s, observed
  linear_deceleration: 1.65       # m/s², estimate: gives the observed 0.11 m after a cancel

localization:
  stopping_error: [0.06, 0.14]    # m, observed: 0.05 to 0.15, with the navigator's own error
  correction: [0.2, 0.3]          # m, observed

navigation:
  pushes_shelves: true            # observed

commands:
  default_speed: 0.1              # m/s, estimate: with the next two, the observed 6.5 s for 0.3 m
  start_delay: 2.0                # s, observed before a line; estimate before a turn
  end_delay: 1.8                  # s, estimate
  line_shortfall: [0.06, 0.005]   # m, observed: 0.3 m came out as 0.238, and as 0.293 backward
  turn_error: [-0.02, 0.055]      # observed: 90° came out as 88° to 95°
  preemption_halt: [1.0, 2.0]     # s, observed
  pause_report_delay: 1.9         # s, observed
  restart_time: 30.0              # s, observed

object_detection:
  period: 0.4                     # s, observed: about 2.5 a second

api:
  starts_with_result: true        # estimate: a robot in service has always run a command
