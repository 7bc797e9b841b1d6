"""The service's store, in Redis."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from bot.service.job import LaterError
from bot.service.store import DAY, StoreOutageError
from config.settings import Settings

PREFIX = "crashbot:1:"  # the number is the version of every key and value
MISSED_BEATS = 3  # after which a lease lapses
SCAN_BATCH = 1000
MILLISECONDS = 1000

# Times in Redis come from its own clock, so the workers' need not agree.
NOW = "local time = redis.call('TIME'); local now = time[1] + time[2] / 1e6;"

_ADMIT = f"""{NOW}
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - ARGV[3])
if redis.call('ZSCORE', KEYS[1], ARGV[1]) then return 1 end
if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[2]) then return 0 end
redis.call('ZADD', KEYS[1], now, ARGV[1])
return redis.call('PEXPIRE', KEYS[1], math.ceil(ARGV[3] * 1000))"""

# KEYS[2] remembers the last taker. A lease that lapsed, as while Redis was away, comes back only if nobody has had
# it since: a job that was frozen must not go on from what it knew before.
_HOLD = f"""
local holder = redis.call('GET', KEYS[1]) or (ARGV[3] == 'renew' and redis.call('GET', KEYS[2]))
if holder and holder ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
redis.call('SET', KEYS[2], ARGV[1], 'EX', {DAY})
return 1"""

_RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"

_PUT = """
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
if ARGV[3] ~= '0' then redis.call('PEXPIRE', KEYS[1], ARGV[3]) end"""


class _Redis(redis.Redis):
    def execute_command(self, *args: Any, **options: Any) -> Any:
        """Send a command, and raise StoreOutageError for each failure that will pass."""
        try:
            return super().execute_command(*args, **options)  # type: ignore[no-untyped-call]
        except (redis.ConnectionError, redis.TimeoutError, redis.OutOfMemoryError, redis.ReadOnlyError) as error:
            raise StoreOutageError(f"Redis: {error}") from None
        except redis.ResponseError as error:
            if "MISCONF" in str(error):  # its disk is full
                raise StoreOutageError(f"Redis: {error}") from None
            raise


def connect(settings: Settings, timeout: float = 10) -> Any:
    """Make a client. Its one retry replaces a connection that a restart of Redis has closed."""
    return _Redis.from_url(
        settings.require_redis_url(),
        decode_responses=True,
        encoding_errors="surrogatepass",
        socket_timeout=timeout,
        socket_connect_timeout=timeout,
        retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
    )


def lease_key(name: str) -> str:
    """Name a lease's key in Redis."""
    return f"{PREFIX}lease:{name}"


class RedisStore:
    """The store that all processes of the service share."""

    def __init__(self, client: Any, settings: Settings) -> None:
        self._redis, self._settings = client, settings
        self._admit, self._hold, self._release, self._put = map(client.register_script, (_ADMIT, _HOLD, _RELEASE, _PUT))

    def get(self, name: str, field: str) -> str | None:
        """Return one field of a hash."""
        value: str | None = self._redis.hget(PREFIX + name, field)
        return value

    def fields(self, name: str) -> dict[str, str]:
        """Return all fields of a hash."""
        return dict(self._redis.hgetall(PREFIX + name))

    def put(self, name: str, field: str, value: str, seconds: float | None = None) -> None:
        """Set one field. With `seconds`, the whole hash expires that long after this call."""
        self._put([PREFIX + name], [field, value, int((seconds or 0) * MILLISECONDS)])

    def delete(self, name: str, field: str) -> None:
        """Remove one field, if it is there."""
        self._redis.hdel(PREFIX + name, field)

    def drop(self, name: str) -> None:
        """Remove a whole hash."""
        self._redis.delete(PREFIX + name)

    def drop_all(self, prefix: str) -> None:
        """Remove every hash whose name starts so."""
        for key in self._redis.scan_iter(f"{PREFIX}{prefix}*", count=SCAN_BATCH):
            self._redis.delete(key)

    def increase(self, name: str, field: str, amount: float = 1) -> float:
        """Add to a number, and return the sum."""
        return float(self._redis.hincrbyfloat(PREFIX + name, field, amount))

    def admit(self, name: str, member: str, limit: int, seconds: float) -> bool:
        """Tell whether `member` is, or can become, one of at most `limit` in the last `seconds`."""
        return bool(self._admit([f"{PREFIX}window:{name}"], [member, limit, seconds]))

    def withdraw(self, name: str, member: str) -> None:
        """Take back what `admit` counted."""
        self._redis.zrem(f"{PREFIX}window:{name}", member)

    @contextmanager
    def lease(self, name: str) -> Iterator[Callable[[], bool]]:
        """Hold a lease that lapses with its holder, or raise LaterError. The function tells if it is still held."""
        key, token, beat = lease_key(name), uuid4().hex, self._settings.heartbeat_seconds
        lost, ended = threading.Event(), threading.Event()

        def hold(how: str) -> bool:
            """Take or renew the lease."""
            lasts = int(beat * MISSED_BEATS * MILLISECONDS)
            return bool(self._hold([key, f"{PREFIX}last-taker:{name}"], [token, lasts, how]))

        def is_held() -> bool:
            """Renew the lease, and tell whether that worked."""
            if not lost.is_set() and not hold("renew"):
                lost.set()
            return not lost.is_set()

        def keep() -> None:
            """Renew the lease at each heartbeat."""
            while not ended.wait(beat):
                with suppress(StoreOutageError):
                    is_held()

        if not hold("take"):
            raise LaterError(f"another job holds {name}", self._settings.retry_seconds / 2)
        heartbeat = threading.Thread(target=keep, daemon=True)
        heartbeat.start()
        try:
            yield is_held
        finally:
            ended.set()
            heartbeat.join()
            with suppress(StoreOutageError):
                self._release([key], [token])
