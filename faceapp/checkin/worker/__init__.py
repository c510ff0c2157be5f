"""What runs in a face worker. It loads the models, so no other process imports it."""
