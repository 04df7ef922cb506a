"""What both frameworks' recorders keep track of: each reply, the caller's speech, and the current state."""
