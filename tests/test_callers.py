import pytest

from app.common.callers import ClientRateLimiter
from app.errors import TooMany


def test_a_use_comes_back_when_it_leaves_the_window_and_the_wait_is_exact():
    now = 0
    limiter = ClientRateLimiter(2, 60, "tries a minute", clock=lambda: now)
    limiter.take("client")
    now = 20
    limiter.take("client")

    with pytest.raises(TooMany, match="2 tries a minute") as first:
        limiter.take("client")
    now = 60
    limiter.take("client")
    with pytest.raises(TooMany) as second:
        limiter.take("client")

    assert (first.value.retry_after, second.value.retry_after) == (40, 20)
