# Every number of the simulated robot. To change some, pass `--config FILE` with only those keys,
# or `--set drive.max_linear_vel_auto=0.5`.
#
# Where a value comes from:
#   official   the vendor's code or documents
#   observed   users' recordings of real robots
#   estimate   ours: the real value is unpublished
#
# Positions are in the robot's frame: x forward, y left, z up, on the floor under the axle.
version: 1

identity:
  serial_number: SIM00001
  software_version: 3.17.5        # official: the release whose API is served

clock:
  physics_rate: 120               # Hz
  control_rate: 30                # Hz, estimate; also the rate of the pose, odometry and IMU

body:
  rear: -0.150                    # m, official
  front: 0.237                    # m, official
  width: 0.240                    # m, official
  hull_height: 0.095              # m, official: what collides
  height: 0.113                   # m, official: what rays see
  ground_clearance: 0.012         # m, estimate
  mass: 10.0                      # kg, official
  wheel_radius: 0.045             # m, official
  wheel_width: 0.025              # m, official
  wheel_track: 0.200              # m, official
  wheel_mass: 0.2                 # kg, official
  wheel_friction: 1.0             # estimate
  caster_radius: 0.015            # m, estimate
  front_caster: [0.125, 0.100]    # m, estimate: x and y of the left one
  rear_caster_x: -0.125           # m, estimate
  rear_caster_lift: 0.001         # m, estimate: off the floor, so that the wheels carry the load

pin:
  z: 0.1075                       # m, official: its centre, when lowered
  radius: 0.025                   # m, official
  length: 0.015                   # m, official
  travel: 0.012                   # m, official
  travel_time: 0.4                # s, estimate
  capture_distance: 0.03          # m, estimate: the pin catches a socket this far off centre
  capture_angle: 0.15             # rad, estimate

drive:
  max_linear_vel: 0.3             # m/s, official: driven by hand
  max_linear_vel_auto: 0.8        # m/s, official: rated speed alone
  max_linear_vel_towing: 0.5      # m/s, official: rated speed with a shelf
  max_angular_vel: 1.57           # rad/s, official
  linear_acceleration: 0.8        # m/s², estimate
  linear_deceleration: 1.5        # m/s², estimate
  angular_acceleration: 4.0       # rad/s², estimate
  max_torque: 2.5                 # N·m a wheel, estimate
  speed_gain: 2.0                 # N·m per rad/s of speed error, estimate
  rotor_inertia: 0.004            # kg·m² at the wheel, estimate

manual:
  watchdog: 0.3                   # s, official: how long one velocity holds
  timeout: 60.0                   # s, official: the mode ends this long after the last request
  ignore_after_reset: 1.0         # s

front_stop:
  enabled: true
  margin: 0.03                    # m, estimate: clearance kept at rest
  lane_width: 0.30                # m, estimate
  deceleration: 1.5               # m/s², estimate

cliff:
  enabled: true
  position: [0.230, 0.105, 0.03]  # m, estimate: the left sensor; the right one mirrors it
  range: 0.07                     # m, estimate: a floor farther than this is a drop

collision:
  stop: false                     # true: a collision pauses the robot, with error -18
  rearm_time: 0.5                 # s without contact before the same object counts again

battery:
  initial_level: 100.0            # %
  capacity: 4.0                   # Ah, estimate
  nominal_voltage: 25.0           # V, estimate
  voltage_curve:                  # [%, V], estimate
    [[0, 21.0], [10, 23.8], [50, 25.4], [80, 27.3], [100, 29.4]]
  temperature: 25.0               # °C, estimate
  idle_power: 20.0                # W, estimate: 20 %/h
  rolling_power: 66.0             # W per m/s of wheel speed, estimate: 40 %/h at 0.3 m/s
  towing_power: 62.0              # W per m/s on top of that, estimate: 60 %/h at 0.3 m/s
  motor_efficiency: 0.7           # estimate: turns the wheels' torque × speed into drain
  charge_rate: 100.0              # %/h at constant current, estimate
  constant_voltage_from: 80.0     # %, estimate: from here the rate falls with what is left
  cutoff_rate: 1.65               # %/h, estimate: the rate at which it is full, 50 minutes later
  bridge_fields_only: false       # true: only the level and the charging state, as the real robot

lidar:
  position: [0.156, 0.0, 0.1049]  # m, official
  yaw: 1.5707963267948966         # rad, official: forward is scan angle -90°
  rate: 10                        # Hz, estimate
  rays: 620                       # observed
  rays_spread: [0, 0]             # each scan has from this many to that many more
  dropouts: [0.0, 0.0]            # each scan loses from this share of its returns to that share
  sleeps: false                   # true: stops on the charger, and after standing still
  sleep_after: 7.0                # s, observed: 5 to 10
  blind_sector: [0.541, 2.950]    # rad of scan angle, observed: +31° to +169°
  range_min: 0.05                 # m, estimate
  range_max: 10.0                 # m, observed: the longest recorded return is 9.9
  noise: 0.0007                   # m of standard deviation, estimate
  noise_per_metre: 0.002          # added for each metre of range, estimate

cameras:
  enabled: true                   # false: as --no-cameras
  rate: 10                        # Hz, estimate
  jpeg_quality: 88                # estimate
  dome_light: 1.0                 # the room's light: 0 is dark, 1 is normal; as --dome-light
  front:
    position: [0.2096, 0.0, 0.070]  # m, official
    heading: 0.0                  # rad, official
    tilt: 0.0                     # rad upward, official
    size: [640, 480]              # px: width, height
    focal: [254.9, 254.9]         # px, observed: 103° across
    centre: [319.5, 239.5]        # px, counted from the centre of the top left pixel
  back:
    position: [-0.140, 0.0, 0.070]  # m, official
    heading: 3.141592653589793    # rad, official
    tilt: 0.0                     # rad, official
    size: [640, 480]
    focal: [254.9, 254.9]         # px, estimate
    centre: [319.5, 239.5]
  tof:
    position: [0.221, 0.0, 0.0418]  # m, official
    heading: 0.0                  # rad, official
    tilt: 0.7853981633974483      # rad, official
    size: [160, 120]              # px, observed
    focal: [95.0, 95.0]           # px, estimate: 80° across
    centre: [79.5, 59.5]
  tof_range: 5.0                  # m, estimate: what is farther reads 0
  tof_noise: 0.0015               # m of standard deviation, estimate
  tof_on_charger: true            # false: it is not available there

torch:                            # all estimates: each sits at its camera and shines along it
  brightness: 3.0                 # at full intensity and close by, in dome lights
  half_distance: 1.2              # m at which half of that is left
  beam_angle: 0.7                 # rad from the axis to the edge of the beam
  colour: [1.0, 0.96, 0.88]       # red, green, blue

object_detection:                 # all estimates
  max_distance: 5.0               # m
  min_pixels: 150
  min_score: 0.5                  # at min_pixels; it grows with the logarithm of the area
  full_pixels: 20000
  full_score: 0.95                # from full_pixels on
  score_noise: 0.01               # standard deviation
  box_noise: 2                    # px, at most, on each edge
  miss_rate: 0.02                 # of objects, in each frame

imu:
  position: [0.0756, -0.0655, 0.05146]  # m, official
  gyro_noise: 0.002               # rad/s, estimate
  gyro_bias: 0.0002               # rad/s, estimate: standard deviation between seeds
  accel_noise: 0.02               # m/s², estimate

odometry:
  wheel_scale_error: 0.003        # estimate: standard deviation of each wheel's size, between seeds
  slip_noise: 0.01                # estimate: relative, in each reading

localization:
  position_error: 0.003           # m, estimate: standard deviation of the believed pose
  yaw_error: 0.003                # rad, estimate
  correlation_time: 5.0           # s, estimate

sighting:                         # how the robot sees a shelf or the charger when it docks
  range: 1.6                      # m, estimate
  half_angle: 0.9                 # rad, estimate: either side of straight ahead or behind
  position_noise: 0.003           # m, estimate
  yaw_noise: 0.006                # rad, estimate

navigation:
  margin: 0.04                    # m kept around the footprint, estimate
  preferred_clearance: 0.25       # m around the footprint where there is room, estimate
  position_tolerance: 0.015       # m, estimate
  lateral_acceleration: 0.7       # m/s², estimate
  obstacle_range: 3.0             # m within which scans add obstacles, estimate
  obstacle_memory: 30.0           # s, estimate
  patience: 10.0                  # s of waiting for a blocked way to clear, estimate

nav2:                             # with --navigator nav2
  discovery_time: 10.0            # s of wall time to find Nav2 and have a goal accepted
  silence: 5.0                    # s of wall time with no feedback, after which it counts as dead
  patience: 45.0                  # s without progress, in which its recoveries may run

docking:
  speed: 0.2                      # m/s, estimate
  shelf_approach: 0.65            # m from the shelf's centre, estimate
  charger_approach: 0.45          # m from the docked pose, estimate
  departure: 0.25                 # m driven to leave the charger, estimate
  exit_either_way: false          # true: back out of a shelf when there is no room ahead

commands:
  time_limit: 300.0               # s, official
  default_speed: 0.3              # m/s, estimate: MOVE_FORWARD with speed 0
  blocked_timeout: 1.0            # s that the front stop may hold a straight move
  queue_length: 1000              # estimate
  history_length: 1000            # estimate
  accept_while_paused: false      # true: accept, then fail with 10107; false: refuse with 21051
  restart_resumes: true           # whether RestartRobot ends a pause

speaker:
  volume: 5                       # 0 to 10, estimate
  speech_rate: 12.0               # characters a second, estimate

auto_homing:
  enabled: false
  idle_time: 30.0                 # s, official

shelf:
  depth: 0.329                    # m along travel, observed
  width: 0.489                    # m across, observed
  height: 0.742                   # m, observed
  reported_height: 1.5            # m, observed: what GetShelves says
  underside: 0.128                # m, estimate
  leg_size: 0.035                 # m, estimate
  caster_radius: 0.0125           # m, estimate
  mass: 10.0                      # kg, estimate
  rolling_resistance: 0.02        # estimate

charger:
  size: [0.06, 0.24, 0.14]        # m, estimate: depth, width, height
  gap: 0.01                       # m between it and the docked robot, estimate
  contact_distance: 0.03          # m from the docked pose within which it charges, estimate
  contact_angle: 0.15             # rad, estimate

people:
  height: 1.70                    # m, estimate; the sizes below are for 1.70 and scale with it
  leg_diameter: 0.13              # m, estimate
  leg_spacing: 0.20               # m, estimate
  torso_from: 0.75                # m, estimate
  torso_size: [0.28, 0.50]        # m, estimate: depth, width
  walking_speed: 0.9              # m/s, estimate: indoors
  stride: 1.1                     # m for two steps, estimate
  foot_lift: 0.16                 # m, estimate: enough to leave the scan
  berth: 0.25                     # m that a walker or a moving box keeps from a robot, estimate
  patience: 2.0                   # s that either waits for the way to clear before turning back
  room:                           # x, y (m), yaw (rad) of those in the default room
    [[2.3, 1.7, -2.5], [-1.8, -1.7, 0.76]]
  characters:                     # --engine isaac: on its asset server; []: mannequins, no download
    - Isaac/People/Characters/original_male_adult_medical_01/male_adult_medical_01.usd
    - Isaac/People/Characters/original_female_adult_police_02/female_adult_police_02.usd

door:
  travel_time: 1.0                # s to open or to shut, estimate
  sensor_range: 1.5               # m from an automatic door's middle, estimate
  hold_time: 2.0                  # s that it stays open after that is empty, estimate

drop:
  depth: 0.15                     # m

map:
  resolution: 0.025               # m a pixel, observed

api:
  result_hold: 1.0                # s of wall time that a result waits for its waiter's last read
  detection_features: true        # false: GetObjectDetectionFeatures gives none
  detection_weights:              # a file of MobileNetV3-Large weights; empty: download them

shortcuts:                        # as made in the phone app; names and arguments as in the gRPC API
  - id: deliver
    name: Bring the shelf to the kitchen
    command: move_shelf
    arguments: {target_shelf_id: S01, destination_location_id: L01}
  - id: charge
    name: Go and charge
    command: return_home
