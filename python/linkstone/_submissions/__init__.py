"""One person's work: its files, archives and notebook, and which bot it holds."""
