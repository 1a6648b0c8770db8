"""Jobs that look inside a worker, which imports them by name."""


def cached_tokens(engine, deadline):
    return len(engine._context._sequences[-1].system)
