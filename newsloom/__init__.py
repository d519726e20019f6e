"""What users touch: settings, wiring, the command line, readers, the API and local services."""
