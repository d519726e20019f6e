"""The HTTP API. Ids travel in the query, where any text can be one."""
