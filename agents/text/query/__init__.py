"""The query language of searches and watches: its parser, and the matching of queries against documents."""
