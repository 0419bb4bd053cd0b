"""What is raised when the input, not the program, is at fault."""

from dataclasses import dataclass, field

_MOST_LISTED = 200


class InputError(Exception):
    """Bad input. The message names the file, line or id, and the remedy."""


class UnusableItem(InputError):
    """One item cannot be used, though the rest of its collection may be. The message is the reason."""


@dataclass
class Unusable:
    """The items that a job could not use, gathered so that they are reported together."""

    skip: bool = False
    reasons: dict[str, str] = field(default_factory=dict)

    def settle(self, remedy: str = "Fix or remove them, or pass --on-unusable skip") -> None:
        """Fail if there are any, unless they are to be skipped."""
        if self.reasons and not self.skip:
            raise InputError(f"{self}\n{remedy}.")

    def __str__(self) -> str:
        lines = [f"{count(len(self.reasons), 'item')} cannot be used:"]
        lines += [f"  {name}: {reason}" for name, reason in list(self.reasons.items())[:_MOST_LISTED]]
        if len(self.reasons) > _MOST_LISTED:
            lines.append(f"  and {len(self.reasons) - _MOST_LISTED:,} more")
        return "\n".join(lines)


def count(number: int, noun: str) -> str:
    """'1 trial', '12,000 trials'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
