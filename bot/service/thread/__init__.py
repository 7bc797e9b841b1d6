"""One issue or pull request: what it says, what we keep of it, and what we have written in it."""
