uint8 DEFAULT_SPEED_MODE=0
uint8 LOW_SPEED_MODE=1

string id
string name
geometry_msgs/Pose2D pose  # in the map frame, as last remembered
ShelfSize size
string home_location_id
uint8 speed_mode
