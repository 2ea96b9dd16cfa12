"""What moves by itself: people, boxes and doors. They are the world, so they see the truth."""
