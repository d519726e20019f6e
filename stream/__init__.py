"""How records move: agents, tables and the two engines that run them. Knows nothing of news."""
