"""The whole mapping as one YAML file, to read, edit and keep in git."""
