"""The two papers, redone through the public functions."""
