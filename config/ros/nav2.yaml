# Only what differs from Nav2's defaults. `kachaka-sim nav-bridge` provides /scan and /odom.
amcl:
  ros__parameters:
    base_frame_id: base_footprint
    set_initial_pose: true            # at the map's origin; the simulator then sends its spawn pose
    alpha1: 0.03                      # the fused odometry is good
    alpha2: 0.02
    alpha3: 0.03
    alpha4: 0.02
    laser_min_range: 0.05
    laser_max_range: 9.9
    max_beams: 150                    # 38 % of them lie in the blind sector
    sigma_hit: 0.08
    z_hit: 0.9
    z_rand: 0.1
    update_min_d: 0.1
    update_min_a: 0.15

bt_navigator:
  ros__parameters:
    robot_base_frame: base_footprint
    bt_loop_duration: 50
    default_server_timeout: 1000      # ms; the default fails goals on a busy machine
    wait_for_service_timeout: 10000
    transform_tolerance: 0.5
    navigators: [navigate_to_pose]
    navigate_to_pose:
      plugin: nav2_bt_navigator::NavigateToPoseNavigator

controller_server:
  ros__parameters:
    controller_frequency: 20.0
    costmap_update_timeout: 1.5
    failure_tolerance: 0.5
    progress_checker_plugins: [progress_checker]
    goal_checker_plugins: [goal_checker]
    controller_plugins: [FollowPath]
    progress_checker:
      plugin: nav2_controller::PoseProgressChecker
      required_movement_radius: 0.1
      required_movement_angle: 0.3
      movement_time_allowance: 5.0
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
      xy_goal_tolerance: 0.06
      yaw_goal_tolerance: 0.1
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.8         # /speed_limit lowers it while a shelf is towed
      use_velocity_scaled_lookahead_dist: true
      lookahead_time: 0.9
      min_lookahead_dist: 0.3
      max_lookahead_dist: 0.6
      approach_velocity_scaling_dist: 0.8
      regulated_linear_scaling_min_speed: 0.15
      cost_scaling_dist: 0.45
      inflation_cost_scaling_factor: 3.0
      max_allowed_time_to_collision_up_to_carrot: 0.6
      rotate_to_heading_min_angle: 0.5
      rotate_to_heading_angular_vel: 1.57  # the simulator lowers it to 0.98 while towing
      max_angular_accel: 4.0
      transform_tolerance: 0.5

planner_server:
  ros__parameters:
    costmap_update_timeout: 2.0
    planner_plugins: [GridBased]
    GridBased:
      plugin: nav2_navfn_planner::NavfnPlanner
      tolerance: 0.3                  # the simulator drives the rest

behavior_server:
  ros__parameters:
    robot_base_frame: base_footprint
    transform_tolerance: 0.5
    behavior_plugins: [backup, wait]
    backup:
      plugin: nav2_behaviors::BackUp
    wait:
      plugin: nav2_behaviors::Wait

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      robot_base_frame: base_footprint
      # The simulator replaces it while a shelf is towed.
      footprint: "[[0.237, 0.12], [-0.15, 0.12], [-0.15, -0.12], [0.237, -0.12]]"
      update_frequency: 5.0
      publish_frequency: 2.0
      rolling_window: true
      width: 3
      height: 3
      resolution: 0.025
      transform_tolerance: 0.5
      plugins: [map, obstacles, shelves, inflation]
      map:                            # for table tops, and for what is behind the robot
        plugin: nav2_costmap_2d::StaticLayer
        map_topic: /navigation_map
        transform_tolerance: 0.5
      obstacles:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan:
          {topic: /scan, data_type: LaserScan, clearing: true, max_obstacle_height: 2.0,
           obstacle_max_range: 3.0, raytrace_max_range: 3.5}
      shelves:                        # a layer of their own, which the scan cannot clear
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: parked
        parked:
          {topic: /kachaka/sim/parked_shelves, data_type: PointCloud2, max_obstacle_height: 2.0,
           obstacle_max_range: 100.0, sensor_frame: base_footprint}
      inflation:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.5
        cost_scaling_factor: 3.0

global_costmap:
  global_costmap:
    ros__parameters:
      robot_base_frame: base_footprint
      footprint: "[[0.237, 0.12], [-0.15, 0.12], [-0.15, -0.12], [0.237, -0.12]]"
      update_frequency: 3.0
      publish_frequency: 1.0
      transform_tolerance: 0.5
      plugins: [map, obstacles, shelves, inflation]
      map:
        plugin: nav2_costmap_2d::StaticLayer
        map_topic: /navigation_map    # /map with table tops, and with what SLAM has yet to see
        footprint_clearing_enabled: true  # a thing that has left its mapped place must not trap it
      obstacles:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan:
          {topic: /scan, data_type: LaserScan, clearing: true, max_obstacle_height: 2.0,
           obstacle_max_range: 3.0, raytrace_max_range: 3.5}
      shelves:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: parked
        parked:
          {topic: /kachaka/sim/parked_shelves, data_type: PointCloud2, max_obstacle_height: 2.0,
           obstacle_max_range: 100.0, sensor_frame: base_footprint}
      inflation:
        # Wide and gentle: NavFn knows only the inscribed circle, and a shelf's corners reach 0.3 m.
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.7
        cost_scaling_factor: 3.0
