"""Times every query, route and command on Redis, with a small archive and a tenfold one."""
