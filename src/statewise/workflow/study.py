"""Read and validate a study file."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ValidationError, create_model, field_validator, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import ScalarNode, SequenceNode

from statewise.experiments.catalogue import EXPERIMENTS
from statewise.support.errors import InputError
from statewise.support.files import read_text
from statewise.support.settings import Engine, Settings

SECTIONS = [one.key for one in EXPERIMENTS if one.default is None]


class BaseStudy(Settings):
    """A section that is left out is not run."""

    version: Literal[1] = 1
    engine: Engine = "auto"

    @field_validator(*SECTIONS, mode="before", check_fields=False)
    @classmethod
    def _check_not_blank(cls, section: object) -> object:
        if section is None:
            raise ValueError("is empty. Fill it in, or remove it")
        return section

    @model_validator(mode="after")
    def _check_not_empty(self) -> Self:
        own = [one.key for one in EXPERIMENTS if one.key in SECTIONS and not one.plan_on_runs]
        if not any(getattr(self, section) for section in own):
            raise ValueError(f"the study runs nothing; give it one of {', '.join(own)}")
        return self


_FIELDS: Any = {one.key: (one.section | None, one.default) for one in EXPERIMENTS}
Study = create_model("Study", __base__=BaseStudy, **_FIELDS)


def _describe(problem: Any, options: Mapping[str, str]) -> str:
    parts = [str(part) for part in problem["loc"] if part not in ("[key]", "[value]")]
    if "training" in parts:  # which combination of its lists is at fault means nothing to a user
        parts = [part for part in parts if not part.isdigit()]
    place = next((options[part] for part in parts if part in options), ".".join(parts))
    message = {
        "extra_forbidden": "unknown key",
        "missing": "missing key",
        "too_short": "must not be empty",
        "value_error": problem["msg"].removeprefix("Value error, "),
        "model_type": "must be a mapping of keys to values",
        "string_pattern_mismatch": "a name takes lower-case letters, digits, - and _ only",
    }.get(problem["type"], f"{problem['msg']}, not {problem['input']!r:.60}")
    return f"{place}: {message}" if place else message


@contextmanager
def refusing(source: str, options: Mapping[str, str] | None = None) -> Iterator[None]:
    """Turn a failed validation into one message that names each faulty key, or its option."""
    try:
        yield
    except ValidationError as error:
        problems = (_describe(problem, options or {}) for problem in error.errors())
        raise InputError(f"{source}: {'; '.join(dict.fromkeys(problems))}") from None


class _Constructor(SafeConstructor):
    """An alphabet is read as it is written, since 01 is not 1. Nothing in a study is a date."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        for key, value in node.value if node.id == "mapping" else ():
            if key.value == "alphabet" and value.value not in ("null", "~", ""):
                for one in value.value if isinstance(value, SequenceNode) else [value]:
                    if isinstance(one, ScalarNode):
                        one.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


_Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def read_study(path: Path) -> BaseStudy:
    reader, text = YAML(typ="safe", pure=True), read_text(path)
    reader.Constructor = _Constructor
    try:
        # YAML 1.2, as DVC reads it: 1e-3 is a number, and a repeated key is an error.
        content = reader.load(text)
    except MarkedYAMLError as error:
        raise InputError(f"{path}, line {error.problem_mark.line + 1}: {error.problem}") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    except (AssertionError, KeyError, TypeError, ValueError, YAMLError) as error:
        raise InputError(f"{path} is not valid YAML: {error!s:.200}") from None
    with refusing(str(path)):
        return Study.model_validate({} if content is None else content)
