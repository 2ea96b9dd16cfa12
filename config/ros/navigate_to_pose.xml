<!-- Plan each second and follow. If a later plan fails, keep to the last one: a door opens only for
     a robot that comes near. After a failure: wait, back up, and then forget the obstacles.
     There is no spin among the recoveries, as it would swing a shelf into what blocks the way. -->
<root BTCPP_format="4" main_tree_to_execute="GoToPose">
  <BehaviorTree ID="GoToPose">
    <RecoveryNode number_of_retries="3">
      <Sequence>
        <ComputePathToPose goal="{goal}" path="{path}" planner_id="GridBased"
                           error_code_id="{compute_path_error_code}"/>
        <PipelineSequence>
          <RateController hz="1.0">
            <ForceSuccess>
              <Sequence>
                <ComputePathToPose goal="{goal}" path="{new_path}" planner_id="GridBased"
                                   error_code_id="{replan_error_code}"/>
                <SetBlackboard value="{new_path}" output_key="path"/>
              </Sequence>
            </ForceSuccess>
          </RateController>
          <FollowPath path="{path}" controller_id="FollowPath"
                      error_code_id="{follow_path_error_code}"/>
        </PipelineSequence>
      </Sequence>
      <RoundRobin>
        <Wait wait_duration="1.0"/>
        <BackUp backup_dist="0.15" backup_speed="0.1"/>
        <Sequence>
          <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
          <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
          <Wait wait_duration="1.0"/>
        </Sequence>
      </RoundRobin>
    </RecoveryNode>
  </BehaviorTree>
</root>
