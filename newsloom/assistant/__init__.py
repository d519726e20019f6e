"""The Model Context Protocol server, through which a user's assistant reads the service."""
