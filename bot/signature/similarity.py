"""The old home of `follows_unnamed`, until its last importer has moved."""

from bot.signature.places import follows_unnamed

__all__ = ["follows_unnamed"]
