"""The bot on GitHub, without its transport: the service and the Action both run these jobs.

An event becomes a job (`routing`), which `dispatch` hands to its module in `jobs/`. Those work on one thread
(`thread/`), with what is kept for its repository (`repository/`). Long jobs share `work/`.
"""
