"""How work is run: on threads or a cluster, compiled, stopped and seeded."""
