"""The ways in: the command line, the Action, the sweep, the doctor and the set-up."""
