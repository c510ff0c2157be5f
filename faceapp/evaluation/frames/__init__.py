"""How long one frame takes, beside the fastest peers."""
