from app.common.metrics import Metrics
from app.jobs.manager import make_runner
from app.jobs.running import Attempts


def runner_for(store, handlers, *, concurrency=100, slots=None, metrics=None, chores=(), worker=True):
    attempts = Attempts(
        store, metrics or Metrics(), handlers, dict.fromkeys(handlers, concurrency) | (slots or {})
    )
    runner = make_runner(attempts, chores, worker=worker)
    runner.cancel = attempts.cancel
    return runner
