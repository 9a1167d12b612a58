"""The zip that Gradescope marks with: what it carries, its scripts, and its trial."""
