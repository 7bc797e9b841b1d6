"""Ranks a repository's commits as likely fixes of a crash, or as suspects for its cause. It runs nothing."""
