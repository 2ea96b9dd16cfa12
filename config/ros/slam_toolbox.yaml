# Only what differs from slam_toolbox's defaults.
slam_toolbox:
  ros__parameters:
    base_frame: base_footprint
    scan_topic: /scan
    resolution: 0.025                 # as a real Kachaka's map
    max_laser_range: 9.9              # the least comes from each scan's range_min
    map_update_interval: 2.0
    transform_publish_period: 0.05
    # s for which map → odom holds after the last scan that was handled. With less, a slow machine
    # leaves Nav2 with no transform.
    transform_timeout: 2.5
    enable_interactive_mode: false
    minimum_time_interval: 0.3
    minimum_travel_distance: 0.2
    minimum_travel_heading: 0.3
    # For the scans of a turn on the spot. 2.8.3 lacks this setting, and skips them.
    check_min_dist_and_heading_precisely: true
    correlation_search_space_dimension: 0.3     # the odometry is good
    correlation_search_space_smear_deviation: 0.03
    distance_variance_penalty: 0.1    # or the match slides along a corridor
    # A wider search for loops misplaces a robot that tows a shelf.
    loop_search_maximum_distance: 3.0
    loop_search_space_dimension: 3.0
