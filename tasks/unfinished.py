"""The list of unfinished jobs. A job stays on it until it has ended, whatever becomes of its message or worker."""

import logging
from collections import Counter
from typing import Any, get_args

from kombu.exceptions import OperationalError
from pydantic import ValidationError

from bot.service.jobs import Job, QueueName
from bot.service.store import DAY
from config.settings import Settings
from tasks.broker import TASK, make_celery, queue_key
from tasks.redis_store import MISSED_BEATS, NOW, PREFIX, lease_key

log = logging.getLogger(__name__)

QUEUES: tuple[QueueName, ...] = get_args(QueueName)
JOBS = f"{PREFIX}jobs"  # id -> the job
DUE = f"{PREFIX}due"  # id -> when the sweeper next looks at it
SENT = f"{PREFIX}sent"  # the ids whose message should be in a queue
STARTS = f"{PREFIX}starts"  # id -> how often it has started without coming to an orderly stop
DELIVERY_SECONDS = 7 * DAY  # as long as GitHub can redeliver

_KEYS = [JOBS, DUE, SENT, STARTS]
_ADD = f"""{NOW}
if KEYS[5] and not redis.call('SET', KEYS[5], '', 'NX', 'EX', {DELIVERY_SECONDS}) then return 0 end
if redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2]) == 0 then return 0 end
if ARGV[4] == 'send' then redis.call('SADD', KEYS[3], ARGV[1]) end
return redis.call('ZADD', KEYS[2], now + ARGV[3], ARGV[1])"""
# A stray copy of a message must not start a job that was put off.
_START = """
if redis.call('SREM', KEYS[3], ARGV[1]) == 0 then return nil end
return {redis.call('HGET', KEYS[1], ARGV[1]), redis.call('HINCRBY', KEYS[4], ARGV[1], 1)}"""
_PUT_OFF = f"""{NOW}
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
redis.call('ZADD', KEYS[2], now + ARGV[3], ARGV[1])
redis.call('SREM', KEYS[3], ARGV[1])
redis.call('HINCRBY', KEYS[4], ARGV[1], -1)"""
_FINISH = """
redis.call('HDEL', KEYS[1], ARGV[1])
redis.call('ZREM', KEYS[2], ARGV[1])
redis.call('SREM', KEYS[3], ARGV[1])
redis.call('HDEL', KEYS[4], ARGV[1])"""
# Of the jobs that are due, those that no worker holds and whose message can't still be waiting in their queue.
_SWEEP = f"""{NOW}
local stranded = {{}}
for _, id in ipairs(redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', now, 'LIMIT', 0, 5000)) do
  if redis.call('EXISTS', ARGV[2] .. id) == 0 then
    local queue = string.match(redis.call('HGET', KEYS[1], id), '"queue":"(%a+)"')
    if redis.call('SADD', KEYS[3], id) == 1 or redis.call('LLEN', ARGV[3] .. queue) == 0 then
      table.insert(stranded, {{id, queue}})
    end
  end
  redis.call('ZADD', KEYS[2], now + ARGV[1], id)
end
return stranded"""


class UnfinishedJobs:
    def __init__(self, client: Any, settings: Settings) -> None:
        self._redis = client
        self._celery = make_celery(settings)
        self._grace = settings.heartbeat_seconds * MISSED_BEATS / 2
        scripts = map(client.register_script, (_ADD, _START, _PUT_OFF, _FINISH, _SWEEP))
        self._add, self._start, self._put_off, self._finish, self._sweep = scripts

    def submit(self, job: Job, delay: float = 0) -> None:
        self._submit(job, delay, _KEYS)

    def submit_delivery(self, job: Job) -> bool:
        """False for a delivery that we have had before."""
        return self._submit(job, 0, [*_KEYS, f"{PREFIX}delivery:{job.delivery}"])

    def start(self, name: str) -> tuple[Job, int] | None:
        """The job and the count of its starts; None if the message is a stray copy. The caller holds its lease."""
        text, starts = self._start(_KEYS, [name]) or (None, 0)
        try:
            return (Job.model_validate_json(text), starts) if text else None
        except ValidationError:
            log.error("dropped job %s, which is of another version", name)
            self.finish(name)
            return None

    def put_off(self, job: Job, seconds: float) -> None:
        self._put_off(_KEYS, [job.id, job.model_dump_json(), seconds])

    def finish(self, name: str) -> None:
        self._finish(_KEYS, [name])

    def sweep(self) -> None:
        """Sends the jobs whose time has come, whose worker died, or whose message was lost."""
        for name, queue in self._sweep(_KEYS, [self._grace, lease_key("job:"), queue_key("")]):
            self._send(name, queue)

    def depths(self) -> Counter[str]:
        return Counter({queue: self._redis.llen(queue_key(queue)) for queue in QUEUES})

    def __len__(self) -> int:
        return int(self._redis.hlen(JOBS))

    def _submit(self, job: Job, delay: float, keys: list[str]) -> bool:
        added = self._add(keys, [job.id, job.model_dump_json(), delay or self._grace, "wait" if delay else "send"])
        if added and not delay:
            self._send(job.id, job.queue)
        return bool(added)

    def _send(self, name: str, queue: str) -> None:
        try:
            self._celery.send_task(TASK, (name,), queue=queue_key(queue), ignore_result=True)
        except OperationalError as error:
            log.warning("left job %s to the sweeper: %s", name, error)
            self._redis.srem(SENT, name)
