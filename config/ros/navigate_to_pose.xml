<!-- Plan each second and follow. After a failure: forget the obstacles, wait or back up, in turn.
     There is no spin among the recoveries, as it would swing a shelf into what blocks the way. -->
<root BTCPP_format="4" main_tree_to_execute="GoToPose">
  <BehaviorTree ID="GoToPose">
    <RecoveryNode number_of_retries="6">
      <PipelineSequence>
        <RateController hz="1.0">
          <ComputePathToPose goal="{goal}" path="{path}" planner_id="GridBased"
                             error_code_id="{compute_path_error_code}"/>
        </RateController>
        <FollowPath path="{path}" controller_id="FollowPath"
                    error_code_id="{follow_path_error_code}"/>
      </PipelineSequence>
      <RoundRobin>
        <Sequence>
          <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
          <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
          <Wait wait_duration="1.0"/>
        </Sequence>
        <BackUp backup_dist="0.15" backup_speed="0.1"/>
        <Wait wait_duration="3.0"/>
      </RoundRobin>
    </RecoveryNode>
  </BehaviorTree>
</root>
