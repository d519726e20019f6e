"""The HTTP server: the API, the dashboard and what runs beside them."""
