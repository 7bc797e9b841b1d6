"""The checks of `crashbot doctor` on the Redis that REDIS_URL names."""

from collections.abc import Iterator
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from bot.model.checks import Check, require
from config.errors import ConfigError
from config.settings import Settings

OLDEST_VERSION = (6, 2)


def check_redis(settings: Settings) -> Iterator[Check]:
    """Check that Redis answers, keeps accepted jobs, and is closed to others."""
    if not settings.redis_url:
        yield Check("redis", "skipped", "without REDIS_URL, `crashbot serve` runs one of its own")
        return
    try:
        url = settings.require_redis_url()
        with _connect(url) as client:
            info = client.info()  # hosted ones often refuse CONFIG
    except (ConfigError, ValueError, redis.RedisError) as error:
        cure = "Start Redis, and set REDIS_URL to redis://:PASSWORD@HOST:PORT, with the password URL-encoded."
        # A ValueError may quote a part of the password.
        yield Check("redis", "failed", "REDIS_URL is no URL" if isinstance(error, ValueError) else str(error), cure)
        return
    version = str(info["redis_version"])
    is_usable = tuple(map(int, version.split(".")[:2])) >= OLDEST_VERSION and not info.get("cluster_enabled")
    yield require(
        "redis",
        is_usable,
        f"version {version}",
        f"{version} is too old, or a cluster",
        "Run a single Redis, 6.2 or later.",
    )
    yield require(
        "redis: appendonly",
        info.get("aof_enabled"),
        "accepted jobs outlast a restart",
        "a restart loses accepted jobs",
        "Set `appendonly yes` in redis.conf.",
    )
    policy = info.get("maxmemory_policy")
    yield require(
        "redis: eviction",
        policy == "noeviction",
        "nothing is evicted",
        f"with `{policy}`, a full Redis drops jobs",
        "Set `maxmemory-policy noeviction` in redis.conf.",
    )
    is_socket = url.startswith("unix://")
    yield require(
        "redis: password",
        is_socket or not _admits_anyone(url),
        "it is reached by a Unix socket" if is_socket else "it refuses a client without one",
        "it takes clients without a password, and builds have the network",
        "Set `requirepass` in redis.conf, and put the password in REDIS_URL.",
    )


def _connect(url: str) -> redis.Redis:
    return redis.Redis.from_url(url, socket_timeout=5, socket_connect_timeout=5, retry=Retry(NoBackoff(), 0))


def _admits_anyone(url: str) -> bool:
    parts = urlsplit(url)
    try:
        with _connect(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False
