"""SVG and HTML, for notebooks and reports alike."""
