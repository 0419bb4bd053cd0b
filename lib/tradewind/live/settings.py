"""Settings for enrolling a person and for locking."""

from dataclasses import dataclass

from tradewind.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class Enrolling(Settings):
    false_accept: float = setting("share of impostors' windows that may be accepted, such as 0.01", above=0, most=0.5)
    min_seconds: float = setting("refuse an enrolment with less speech than this", 10.0, least=1)


@dataclass(frozen=True, kw_only=True)
class Locking(Settings):
    lock_after: float | None = setting(
        "lock after this many seconds of rejected speech with no accepted window among them", None, above=0, most=86_400
    )
