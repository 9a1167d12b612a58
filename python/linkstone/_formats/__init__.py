"""Games as files and links: `load`, `load_all`, and what each `save` calls."""
