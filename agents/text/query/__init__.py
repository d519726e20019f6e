"""The query language of watches: its parser, and the matching of queries against documents."""
