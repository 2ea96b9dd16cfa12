float64 width  # m
float64 depth  # m
