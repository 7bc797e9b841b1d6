"""What Crashbot needs from its own machine: files, scratch folders, downloads and programs."""
