"""Many studies in one run: their list, the workers, and the folder with their tables and index page."""
