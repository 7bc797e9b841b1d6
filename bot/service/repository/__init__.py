"""What a job can ask of its repository, and what is kept for the repository as a whole."""
