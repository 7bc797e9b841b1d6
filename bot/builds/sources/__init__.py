"""One module for each kind of entry in the config's `builds`."""
