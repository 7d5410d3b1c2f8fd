"""The public functions: each joins an input to a job."""
