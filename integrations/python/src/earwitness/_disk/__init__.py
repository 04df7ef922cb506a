"""Everything that happens on the writer's own thread: converting audio, placing it in time, and writing files."""
