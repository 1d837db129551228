"""The two ways in which a program is refused."""


class Invalid(Exception):
    """A static error, or a runtime error of the classic dialect."""


class OverBudget(Exception):
    """A test is too large for week 1 of 10-411."""


def require(condition, message):
    if not condition:
        raise Invalid(message)
