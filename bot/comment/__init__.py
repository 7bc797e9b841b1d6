"""The comment and the labels, as pure functions of Findings."""
