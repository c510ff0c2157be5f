"""The demo school. Everyone in it is made up."""
