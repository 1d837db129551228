"""What the command line chose. Every other module reads it from here."""

classic = True
week = 7
bug = None
folder = "."


def planted(name):
    return bug == name


def is_small():
    """Whether this is the small language of 10-411's first week."""
    return not classic and week == 1


def has_gpu():
    return week >= (8 if classic else 2)
