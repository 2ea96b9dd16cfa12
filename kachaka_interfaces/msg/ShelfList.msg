Shelf[] shelves
