uint8 LOCATION_TYPE_OTHER=0
uint8 LOCATION_TYPE_CHARGER=1
uint8 LOCATION_TYPE_SHELF_HOME=2

string id
string name
uint8 type
geometry_msgs/Pose2D pose  # in the map frame
