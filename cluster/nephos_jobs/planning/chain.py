"""A description's steps, checked and completed, as the commands for any one scene."""

import itertools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..description import Description, Step
from ..errors import JobError
from ..tasks import SCRATCH, Command, Staged, Word
from .application import Application, find_application

_KEY = re.compile(r"-[a-z][\w.]*")
_PLACEHOLDER = re.compile(r"\{(input|scene|name|out)\}")


@dataclass(frozen=True)
class Link:
    application: Application
    parameters: dict[str, list[str]]
    result: str | None  # the key of what the next step takes as {input}


class Chain:
    def __init__(self, description: Description) -> None:
        last = len(description.steps)
        self.links = [
            _link(step, description.directory, first=number == 1, last=number == last)
            for number, step in enumerate(description.steps, 1)
        ]
        for earlier, later in itertools.pairwise(self.links):
            _check_sources_stay(earlier, later)

    def commands(self, name: str, scenes: Sequence[str]) -> list[Command]:
        """`name` is that of the outputs."""
        commands: list[Command] = []
        inputs: Sequence[Word] = scenes
        for number, link in enumerate(self.links, 1):
            values = {
                key: [word for each in templates for word in _expand(each, name, scenes, inputs)]
                for key, templates in link.parameters.items()
            }
            if link.result and link.result not in values:
                scratch = (
                    f"{SCRATCH}/{number}/{os.path.basename(name)}{_extension(link.application, link.result)}"
                )
                values[link.result] = [Staged(scratch)]
            words: list[Word] = [link.application.launcher]
            for key, given in values.items():
                words += [f"-{key}", *given]
            commands.append(Command(words))
            if link.result:
                inputs = [Staged(word.path) for word in values[link.result] if isinstance(word, Staged)]
        return commands


def _expand(template: str, name: str, scenes: Sequence[str], inputs: Sequence[Word]) -> list[Word]:
    """Each in one pass, so that braces in a file's name stay as they are."""

    def filled(text: str, scene: str) -> str:
        return _PLACEHOLDER.sub(lambda match: name if match[1] == "name" else scene, text)

    if "{" not in template:
        return [template]
    if template.startswith("{out}"):
        ending, mark, options = template.removeprefix("{out}").partition("?")
        return [Staged(name + filled(ending, ""), mark + options)]
    if "{input}" in template:
        rest = template.removeprefix("{input}")
        return [
            filled(template, each) if isinstance(each, str) else Staged(each.path, rest) for each in inputs
        ]
    return [filled(template, scene) for scene in (scenes if "{scene}" in template else scenes[:1])]


def _link(step: Step, directory: str, first: bool, last: bool) -> Link:
    application = find_application(step.application)
    parameters = _by_key(application, step.parameters)
    for key, values in parameters.items():
        _check_placeholders(application, key, values, first)
    _check_files(application, parameters, directory)

    if not any("{input}" in word or (first and "{scene}" in word) for word in step.parameters):
        source = application.first_of("in", "il", "io.in", "io.il")
        if source is None or source in parameters:
            raise JobError(
                f"Show where {application.name} takes each input, as in -{source or 'KEY'} '{{input}}'"
            )
        parameters = {source: ["{input}"], **parameters}

    staged = (key for key, values in parameters.items() if values and values[0].startswith("{out}"))
    result = application.first_of("out", "io.out") or next(staged, application.first_of("report"))
    if result and last and result not in parameters:
        parameters = {**parameters, result: ["{out}" + _extension(application, result)]}
    parameters.setdefault("progress", ["0"])
    return Link(application, parameters, result)


def _check_sources_stay(earlier: Link, later: Link) -> None:
    """A stack holds no pixels, only the names of its inputs."""
    is_kept_stack = later.application.description.get("refers_to_inputs") and later.result in later.parameters
    takes_input = any("{input}" in word for words in later.parameters.values() for word in words)
    if is_kept_stack and takes_input and earlier.result not in earlier.parameters:
        raise JobError(
            f"{later.application.name} refers to the output of {earlier.application.name}, "
            f"so name that to keep it, as in -{earlier.result} '{{out}}_1.tif'"
        )


def _by_key(application: Application, words: Sequence[str]) -> dict[str, list[str]]:
    parameters: dict[str, list[str]] = {}
    for word in words:
        if word.startswith("--"):
            raise JobError(f"{word} is among the parameters of {application.name}: options go before the --")
        if not _KEY.fullmatch(word) or (
            word[1:] not in application.parameters and _awaits_expression(parameters)
        ):
            if not parameters:
                raise JobError(f"The parameters of {application.name} start with a -key, not with {word!r}")
            parameters[next(reversed(parameters))].append(word)
        elif not application.takes(word[1:]):
            raise JobError(f"{application.name} has no parameter {word}")
        elif word[1:] in parameters:
            raise JobError(f"{application.name} is given {word} twice")
        else:
            parameters[word[1:]] = []
    return parameters


def _awaits_expression(parameters: dict[str, list[str]]) -> bool:
    """As in BandMath's `-exp -im1b1`."""
    return parameters.get("exp") == []


def _check_placeholders(application: Application, key: str, values: list[str], first: bool) -> None:
    if application.writes(key) and not (values and values[0].startswith("{out}")):
        example = f"{{out}}_{os.path.basename(values[0]) if values else key}"
        raise JobError(f"-{key} must start with {{out}}, so that each task writes its own file: '{example}'")
    for word in values:
        if "{out}" in word[1:] or (not first and "{input}" in word[1:]):
            raise JobError(f"-{key} {word!r}: a file that the job writes must start the word")


def _check_files(application: Application, parameters: dict[str, list[str]], directory: str) -> None:
    """The commonest slip would otherwise fail every task in turn."""
    for key, declared in application.parameters.items():
        # A key with a dot may belong to a choice that is not taken.
        is_needed = declared["kind"] == "file" and not declared["optional"] and "." not in key
        if is_needed and key not in (*parameters, "in") and "inxml" not in parameters:
            raise JobError(f"{application.name} needs -{key}, after a --")
        for word in parameters.get(key, []) if declared["kind"] in ("file", "raster") else ():
            plain = not re.search(r"[{:?]|^/vsi", word) and os.path.splitext(word)[1]
            if plain and not os.path.exists(os.path.join(directory, word)):
                raise JobError(f"-{key} {word}: there is no such file")


def _extension(application: Application, key: str) -> str:
    if extension := application.parameters.get(key, {}).get("extension"):
        return str(extension)
    raise JobError(f"Name the format that {application.name} writes, as in -{key} '{{out}}.gpkg'")
