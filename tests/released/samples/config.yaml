# Frozen: every key of config version 1, with its released value. Do not edit.
version: 1
identity:
  serial_number: "SIM00001"
  software_version: "3.17.5"
clock:
  physics_rate: 120
  control_rate: 30
body:
  rear: -0.15
  front: 0.237
  width: 0.24
  hull_height: 0.095
  height: 0.113
  ground_clearance: 0.012
  mass: 10.0
  wheel_radius: 0.045
  wheel_width: 0.025
  wheel_track: 0.2
  wheel_mass: 0.2
  wheel_friction: 1.0
  caster_radius: 0.015
  front_caster: [0.125, 0.1]
  rear_caster_x: -0.125
  rear_caster_lift: 0.001
pin:
  z: 0.1075
  radius: 0.025
  length: 0.015
  travel: 0.012
  travel_time: 0.4
  capture_distance: 0.03
  capture_angle: 0.15
drive:
  max_linear_vel: 0.3
  max_linear_vel_auto: 0.8
  max_linear_vel_towing: 0.5
  max_angular_vel: 1.57
  linear_acceleration: 0.8
  linear_deceleration: 1.5
  angular_acceleration: 4.0
  max_torque: 2.5
  speed_gain: 2.0
  rotor_inertia: 0.004
manual:
  watchdog: 0.3
  timeout: 60.0
  ignore_after_reset: 1.0
front_stop:
  enabled: true
  margin: 0.03
  lane_width: 0.3
  deceleration: 1.5
cliff:
  enabled: true
  position: [0.23, 0.105, 0.03]
  range: 0.07
collision:
  stop: false
  rearm_time: 0.5
sweep_gate:
  margin: 0.01
battery:
  initial_level: 100.0
  capacity: 4.0
  nominal_voltage: 25.0
  voltage_curve: [[0.0, 21.0], [10.0, 23.8], [50.0, 25.4], [80.0, 27.3], [100.0, 29.4]]
  temperature: 25.0
  idle_power: 20.0
  rolling_power: 66.0
  towing_power: 62.0
  motor_efficiency: 0.7
  charge_rate: 100.0
  constant_voltage_from: 80.0
  cutoff_rate: 1.65
  bridge_fields_only: false
lidar:
  position: [0.156, 0.0, 0.1049]
  yaw: 1.5707963267948966
  rate: 10
  rays: 620
  rays_spread: [0, 0]
  dropouts: [0.0, 0.0]
  sleeps: false
  sleep_after: 7.0
  blind_sector: [0.541, 2.95]
  range_min: 0.05
  range_max: 10.0
  noise: 0.0007
  noise_per_metre: 0.002
cameras:
  enabled: true
  rate: 10
  jpeg_quality: 88
  dome_light: 1.0
  front: {"position": [0.2096, 0.0, 0.07], "heading": 0.0, "tilt": 0.0, "size": [640, 480], "focal": [254.9, 254.9], "centre": [319.5, 239.5]}
  back: {"position": [-0.14, 0.0, 0.07], "heading": 3.141592653589793, "tilt": 0.0, "size": [640, 480], "focal": [254.9, 254.9], "centre": [319.5, 239.5]}
  tof: {"position": [0.221, 0.0, 0.0418], "heading": 0.0, "tilt": 0.7853981633974483, "size": [160, 120], "focal": [95.0, 95.0], "centre": [79.5, 59.5]}
  tof_range: 5.0
  tof_noise: 0.0015
  tof_on_charger: true
torch:
  brightness: 3.0
  half_distance: 1.2
  beam_angle: 0.7
  colour: [1.0, 0.96, 0.88]
object_detection:
  max_distance: 5.0
  min_pixels: 150
  min_score: 0.5
  full_pixels: 20000
  full_score: 0.95
  score_noise: 0.01
  box_noise: 2
  miss_rate: 0.02
imu:
  position: [0.0756, -0.0655, 0.05146]
  gyro_noise: 0.002
  gyro_bias: 0.0002
  accel_noise: 0.02
odometry:
  wheel_scale_error: 0.003
  slip_noise: 0.01
localization:
  position_error: 0.003
  yaw_error: 0.003
  correlation_time: 5.0
sighting:
  range: 1.6
  half_angle: 0.9
  position_noise: 0.003
  yaw_noise: 0.006
navigation:
  margin: 0.04
  preferred_clearance: 0.25
  position_tolerance: 0.015
  lateral_acceleration: 0.7
  obstacle_range: 3.0
  obstacle_memory: 30.0
  patience: 10.0
nav2:
  discovery_time: 10.0
  silence: 5.0
  patience: 45.0
docking:
  speed: 0.2
  shelf_approach: 0.65
  charger_approach: 0.45
  departure: 0.25
  exit_either_way: false
commands:
  time_limit: 300.0
  default_speed: 0.3
  blocked_timeout: 1.0
  queue_length: 1000
  history_length: 1000
  accept_while_paused: false
  restart_resumes: true
speaker:
  volume: 5
  speech_rate: 12.0
auto_homing:
  enabled: false
  idle_time: 30.0
shelf:
  depth: 0.329
  width: 0.489
  height: 0.742
  reported_height: 1.5
  underside: 0.128
  leg_size: 0.035
  caster_radius: 0.0125
  mass: 10.0
  rolling_resistance: 0.02
charger:
  size: [0.06, 0.24, 0.14]
  gap: 0.01
  contact_distance: 0.03
  contact_angle: 0.15
people:
  height: 1.7
  leg_diameter: 0.13
  leg_spacing: 0.2
  torso_from: 0.75
  torso_size: [0.28, 0.5]
  walking_speed: 0.9
  stride: 1.1
  foot_lift: 0.16
  berth: 0.25
  patience: 2.0
  room: [[2.3, 1.7, -2.5], [-1.8, -1.7, 0.76]]
  characters: ["Isaac/People/Characters/original_male_adult_medical_01/male_adult_medical_01.usd", "Isaac/People/Characters/original_female_adult_police_02/female_adult_police_02.usd"]
door:
  travel_time: 1.0
  sensor_range: 1.5
  hold_time: 2.0
drop:
  depth: 0.15
map:
  resolution: 0.025
api:
  result_hold: 1.0
  detection_features: true
  detection_weights: null
shortcuts: [{"id": "deliver", "name": "Bring the shelf to the kitchen", "command": "move_shelf", "arguments": {"target_shelf_id": "S01", "destination_location_id": "L01"}}, {"id": "charge", "name": "Go and charge", "command": "return_home", "arguments": {}}]
