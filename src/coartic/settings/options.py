"""How an option is declared, and how a value is checked against its declaration."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from os import PathLike
from typing import Any, NamedTuple, TypeVar

from coartic.errors import InputError, match_name

Value = TypeVar("Value")
# Turns what a user gave into what an analysis uses. Raises ValueError or TypeError if it cannot.
Reader = Callable[[Any], Any]


class Form(NamedTuple):
    """`typed` is an option's type on the command line, or None if only Python can give it."""

    typed: Any
    wanted: str
    read: Reader = lambda value: value
    from_text: Reader = lambda value: value


def _only(kind: Any, read: Reader) -> Reader:
    def checked(value: Any) -> Any:
        if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
            raise TypeError
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError
        return read(value)

    return checked


def listed(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        raise TypeError
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _split(value: Any) -> list[str]:
    """An option may be repeated, or written with commas."""
    return [name.strip() for text in listed(value) for name in str(text).split(",") if name.strip()]


def named(wanted: str, read: Reader, from_text: Reader = lambda text: text) -> Form:
    """A mapping, which is typed as NAME=VALUE."""

    def parted(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {k: from_text(v) if isinstance(v, str) else v for k, v in value.items()}
        parts = [str(text).rpartition("=") for text in listed(value)]
        return {name.strip(): from_text(text.strip()) for name, _, text in parts}

    def checked(value: Any) -> dict[str, Any]:
        if "" in value and read is not float:
            raise ValueError
        return {str(name): read(item) for name, item in value.items()}

    return Form(list[str], wanted, _only(Mapping, checked), parted)


_text = _only(str | Integral, str)
TEXT = Form(str, "a text", _text)
NUMBER = Form(float, "a number, without quotation marks", _only(Real, float))
WHOLE = Form(int, "a whole number", _only(Integral, int))
SWITCH = Form(bool, "true or false", _only(bool, bool))
PATH = Form(PathLike, "a path", _only(str | PathLike, str))
NAMES = Form(list[str], "one or more names", lambda v: tuple(map(_text, listed(v))), _split)
NAMED_TEXTS = named("NAME=VALUE", lambda value: " ".join(map(str, listed(value))))
NAMED_LISTS = named("NAME=A,B", NAMES.read, _split)
IN_PYTHON = Form(None, "")


class Declared(NamedTuple):
    form: Form
    help: str
    flag: str
    metavar: str
    choices: Sequence[Any]


def option(
    default: Value,
    form: Form,
    help: str,
    *,
    flag: str = "",
    metavar: str = "",
    choices: Sequence[Any] = (),
) -> Value:
    """`flag` is given only where it is not the option's name."""
    metadata = {
        "declared": Declared(form, help, flag, metavar or "|".join(map(str, choices)), choices)
    }
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=metadata)  # type: ignore[return-value]
    return field(default=default, metadata=metadata)


def declarations(kind: Any) -> dict[str, Declared]:
    return {item.name: item.metadata["declared"] for item in fields(kind)}


def default_of(item: Field[Any]) -> Any:
    return {} if item.default_factory is dict else item.default


def converted(name: str, value: Any, form: Form, read: Reader) -> Any:
    try:
        return read(value)
    except (ValueError, TypeError):
        raise InputError(f"{name} cannot be {value!r}. Give {form.wanted}.") from None


@dataclass(frozen=True, kw_only=True, eq=False)
class Settings:
    """Every field is an `option`. None stands for its default."""

    def __post_init__(self) -> None:
        for item in fields(self):
            form, *_, choices = item.metadata["declared"]
            if (value := getattr(self, item.name)) is None:
                value = default_of(item)
            elif value is not item.default:
                value = converted(item.name, value, form, form.read)
            if choices and value is not None:
                spelled = {str(choice): choice for choice in choices}
                value = spelled[match_name(str(value), spelled, "choice", place=item.name)]
            object.__setattr__(self, item.name, value)

    def require(self, name: str, holds: bool, remedy: str) -> None:
        if not holds:
            raise InputError(f"{name} is {getattr(self, name)}. Give {remedy}.")

    @property
    def changed(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((item, getattr(self, item.name)) for item in fields(self))
        return {item.name: value for item, value in values if value != default_of(item)}
