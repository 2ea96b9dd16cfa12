# One less than in the gRPC API.
uint8 PERSON=0
uint8 SHELF=1
uint8 CHARGER=2
uint8 DOOR=3

uint8 label
sensor_msgs/RegionOfInterest roi
float32 score
float64 distance_median  # m; 0 is invalid
