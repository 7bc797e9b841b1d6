"""Events in, comment and labels out. The only importer of PyGithub."""
