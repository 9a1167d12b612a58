"""A class's download, its roster, and who is who. Nothing here runs a student's code."""
