"""What any program needs, once: child processes, logs, saving, pickles and progress."""
