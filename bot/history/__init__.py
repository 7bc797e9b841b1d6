"""The git mirror, likely fixes and suspects."""
