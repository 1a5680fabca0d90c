"""Running a batch: its processes, its staged outputs, and the stamps that say what is up to date."""
