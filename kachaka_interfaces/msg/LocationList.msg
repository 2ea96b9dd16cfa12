Location[] locations
string default_location_id
