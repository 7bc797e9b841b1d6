"""Lets a class or a function answer to the old names of its attributes, methods and parameters."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from functools import wraps
from operator import attrgetter
from typing import Any

Renames = Mapping[str, str]  # from each old name to the new one, which may be a dotted path of attributes


def accept_old_members(owner: Any, renames: Renames) -> Any:
    """Return the class or function, changed so that the old names work beside the new ones."""
    if not inspect.isclass(owner):
        return _with_old_keywords(owner, renames)
    for name, member in list(vars(owner).items()):
        if inspect.isfunction(member):
            setattr(owner, name, _with_old_keywords(member, renames))
        elif isinstance(member, staticmethod):  # as a named tuple's `__new__` is
            setattr(owner, name, staticmethod(_with_old_keywords(member.__func__, renames)))
    for old, new in renames.items():
        if not hasattr(owner, old):
            setattr(owner, old, _forwarding_property(old, new))
    adopting = classmethod(lambda subclass: _adopt_old_overrides(subclass, renames))
    owner.__init_subclass__ = adopting  # type: ignore[method-assign,assignment]
    return owner


def show_old_parameters(owner: Any, renames: Renames) -> None:
    """Make `inspect.signature` give the parameters' old names, for a program that knows the owner by its old name."""
    old_names = {new: old for old, new in renames.items()}
    members = vars(owner).values() if inspect.isclass(owner) and renames else [owner]
    for function in filter(inspect.isfunction, (getattr(member, "__func__", member) for member in members)):
        signature = inspect.signature(function)
        if old_names.keys() & signature.parameters.keys():
            parameters = [each.replace(name=old_names.get(name, name)) for name, each in signature.parameters.items()]
            vars(function)["__signature__"] = signature.replace(parameters=parameters)


def _with_old_keywords(function: Callable[..., Any], renames: Renames) -> Callable[..., Any]:
    parameters = inspect.signature(function).parameters
    keywords = {old: new for old, new in renames.items() if new in parameters}
    if not keywords:
        return function

    @wraps(function)
    def accepting(*arguments: Any, **options: Any) -> Any:
        for old in keywords.keys() & options.keys():
            _warn(old, keywords[old])
            options[keywords[old]] = options.pop(old)
        return function(*arguments, **options)

    return accepting


def _forwarding_property(old: str, new: str) -> property:
    def read(instance: object) -> Any:
        _warn(old, new)
        return attrgetter(new)(instance)

    def write(instance: object, value: object) -> None:
        _warn(old, new)
        path, _, name = new.rpartition(".")
        setattr(attrgetter(path)(instance) if path else instance, name, value)

    return property(read, write)


def _adopt_old_overrides(subclass: type, renames: Renames) -> None:
    """A subclass that overrides a method by its old name must also override it by the new one."""
    for old, new in renames.items():
        if inspect.isfunction(vars(subclass).get(old)) and new not in vars(subclass):
            setattr(subclass, new, vars(subclass)[old])


def _warn(old: str, new: str) -> None:
    warnings.warn(f"`{old}` is now `{new}`", DeprecationWarning, stacklevel=3)
