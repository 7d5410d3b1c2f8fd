"""Loading, running and training models."""
