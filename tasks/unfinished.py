"""The list of unfinished jobs. A job stays on it until it has ended, whatever becomes of its message or worker."""

import json
import logging
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple, get_args

from kombu.exceptions import OperationalError
from pydantic import ValidationError

from bot.service.job import Job, JobStatus, QueueName
from bot.service.retries import Retry
from bot.service.store import DAY
from config.redaction import redact
from config.settings import Settings
from tasks.broker import TASK, make_celery, queue_key
from tasks.redis_store import MISSED_BEATS, NOW, PREFIX, lease_key

log = logging.getLogger(__name__)

QUEUES: tuple[QueueName, ...] = get_args(QueueName)
JOBS = f"{PREFIX}jobs"  # id -> the job
DUE = f"{PREFIX}due"  # id -> when the scheduler next looks at it
SENT = f"{PREFIX}sent"  # the ids whose message should be in a queue
STARTS = f"{PREFIX}starts"  # id -> how often it has started without coming to an orderly stop
STUCK = f"{PREFIX}stuck"  # id -> why it keeps waiting, as JSON
TURNS = f"{PREFIX}turns"  # a queue's repository or person -> when a job of theirs last started
MAX_CONSIDERED = 1000  # waiting jobs, in choosing the next
MAX_REASON_CHARACTERS = 1000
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
_DUE_JOBS = f"""{NOW}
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


class StuckJob(NamedTuple):
    """Why a job keeps waiting."""

    reason: str
    needs_operator: bool


class UnfinishedJobs:
    """The service's queue."""

    def __init__(self, client: Any, settings: Settings) -> None:
        self._redis = client
        self._celery = make_celery(settings)
        self._grace = settings.heartbeat_seconds * MISSED_BEATS / 2
        scripts = map(client.register_script, (_ADD, _START, _PUT_OFF, _FINISH, _DUE_JOBS))
        self._add, self._start, self._put_off, self._finish, self._due_jobs = scripts

    def submit(self, job: Job, delay: float = 0) -> None:
        """Add a job, unless one with its id is still unfinished."""
        self._submit(job, delay, _KEYS)

    def submit_delivery(self, job: Job) -> bool:
        """Add a webhook's job. Return False for a delivery that we have had before."""
        return self._submit(job, 0, [*_KEYS, f"{PREFIX}delivery:{job.delivery}"])

    def next_in_turn(self, name: str) -> str:
        """Choose the job that a worker runs for the message `name`.

        On the queues for long work, repositories take turns, and within a repository people do. If it is another job's
        turn, the message goes to the back of its queue.
        """
        job = next(iter(self._load([name])), None)
        if job is None or job.queue == "quick" or not self._redis.sismember(SENT, name):
            return name
        last_turns = self._redis.hgetall(TURNS)

        def place(waiting: Job) -> tuple[float, ...]:
            turns = [float(last_turns.get(taker, 0)) for taker in _turn_takers(waiting)]
            return (*turns, waiting.turns, waiting.submitted)

        chosen = min([job, *self._waiting(job.queue)], key=place)
        if chosen.id == name or self._redis.exists(lease_key(f"job:{chosen.id}")):
            chosen = job
        else:
            self._send(name, job.queue)
        self._redis.hset(TURNS, mapping=dict.fromkeys(_turn_takers(chosen), time.time()))
        if len(last_turns) > MAX_CONSIDERED:
            self._redis.delete(TURNS)
        return chosen.id

    def others_are_waiting(self, job: Job) -> bool:
        """Tell whether another thread's job waits for a worker of this job's queue."""
        thread = (job.repository, job.number)
        return any((other.repository, other.number) != thread for other in self._waiting(job.queue))

    def start(self, name: str) -> tuple[Job, int] | None:
        """Return the job and the count of its starts, or None for a stray message. The caller holds its lease."""
        text, starts = self._start(_KEYS, [name]) or (None, 0)
        try:
            if text:
                return (Job.model_validate_json(text), starts)
            return None
        except ValidationError:
            log.error("dropped job %s, which is of another version", name)
            self.finish(name)
            return None

    def put_off(self, retry: Retry) -> None:
        """Have a job run again later."""
        job = retry.job
        if retry.is_stuck:
            stuck = StuckJob(redact(retry.reason)[:MAX_REASON_CHARACTERS], retry.needs_operator)
            self._redis.hset(STUCK, job.id, json.dumps(stuck))
        else:
            self._redis.hdel(STUCK, job.id)
        self._put_off(_KEYS, [job.id, job.model_dump_json(), retry.seconds])

    def finish(self, name: str) -> None:
        """Take a job off the list."""
        self._redis.hdel(STUCK, name)
        self._finish(_KEYS, [name])

    def send_due(self) -> None:
        """Send the jobs whose time has come, whose worker died, or whose message was lost."""
        for name, queue in self._due_jobs(_KEYS, [self._grace, lease_key("job:"), queue_key("")]):
            self._send(name, queue)

    def depths(self) -> Counter[str]:
        """Count the jobs that wait for a worker, by queue."""
        depths = Counter[str](dict.fromkeys(QUEUES, 0))
        depths.update(job.queue for job in self._load(self._redis.smembers(SENT)))
        return depths

    def stuck(self) -> dict[str, StuckJob]:
        """Map the id of each job that keeps meeting a fault to that fault."""
        return {name: StuckJob(*json.loads(text)) for name, text in self._redis.hgetall(STUCK).items()}

    def statuses(self) -> list[JobStatus]:
        """Describe the unfinished jobs for the operator, oldest first."""
        stuck, sent = self.stuck(), self._redis.smembers(SENT)
        others = self._redis.hrandfield(JOBS, MAX_CONSIDERED)
        statuses = []
        for job in sorted(self._load({*stuck, *others}), key=lambda job: job.submitted):
            if job.id in stuck:
                statuses.append(JobStatus(job, "stuck", stuck[job.id].reason))
            elif job.id in sent:
                statuses.append(JobStatus(job, "queued"))
            elif self._redis.exists(lease_key(f"job:{job.id}")):
                statuses.append(JobStatus(job, "running"))
            else:
                statuses.append(JobStatus(job, "put off"))
        return statuses

    def oldest_queued_seconds(self) -> float:
        """Return the age of the oldest job that waits for a worker."""
        now = time.time()
        return max((now - job.submitted for job in self._load(self._redis.smembers(SENT))), default=0)

    def __len__(self) -> int:
        return int(self._redis.hlen(JOBS))

    def _waiting(self, queue: QueueName) -> list[Job]:
        return [job for job in self._load(self._redis.srandmember(SENT, MAX_CONSIDERED)) if job.queue == queue]

    def _load(self, names: Iterable[str]) -> list[Job]:
        """Read the jobs that are still unfinished, and of this version."""
        names, jobs = list(names), []
        for text in filter(None, self._redis.hmget(JOBS, names) if names else ()):
            with suppress(ValidationError):
                jobs.append(Job.model_validate_json(text))
        return jobs

    def _submit(self, job: Job, delay: float, keys: list[str]) -> bool:
        added = self._add(keys, [job.id, job.model_dump_json(), delay or self._grace, "wait" if delay else "send"])
        if added and not delay:
            self._send(job.id, job.queue)
        return bool(added)

    def _send(self, name: str, queue: str) -> None:
        try:
            self._celery.send_task(TASK, (name,), queue=queue_key(queue), ignore_result=True)
        except OperationalError as error:
            log.warning("left job %s to the scheduler: %s", name, error)
            self._redis.srem(SENT, name)


def _turn_takers(job: Job) -> tuple[str, str]:
    repository = f"{job.queue}:{job.repository}"
    return repository, f"{repository}:{job.sender}"
