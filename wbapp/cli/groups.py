"""Lets several commands share a group of options, which is declared once as a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer a dataclass's fields in place of each parameter of that type."""
    groups: dict[str, Any] = {}
    shown: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(kind := parameter.annotation, type) and is_dataclass(kind):
            groups[name] = kind
            shown += inspect.signature(kind).parameters.values()
        else:
            shown.append(parameter)

    @wraps(command)
    def call(**given: Any) -> None:
        for name, kind in groups.items():
            fields = inspect.signature(kind).parameters
            given[name] = kind(**{field: given.pop(field) for field in fields})
        command(**given)

    keywords = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in shown]
    vars(call)["__signature__"] = inspect.Signature(keywords)
    call.__annotations__ = {each.name: each.annotation for each in keywords}
    return call
