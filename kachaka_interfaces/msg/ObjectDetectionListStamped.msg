std_msgs/Header header
ObjectDetection[] detection
