"""The queries that join several analyses, or that read the service's own state."""
