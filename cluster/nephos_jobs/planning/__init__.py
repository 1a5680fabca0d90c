"""From a description to batches of tasks: the scenes, the applications and their commands."""
