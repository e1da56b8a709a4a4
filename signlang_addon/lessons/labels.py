"""The page's own words, from a table for each language or from a teacher's own."""

import re
import tomllib
from pathlib import Path

from ..support import resources
from ..support.errors import SignLangError, near_matches
from ..support.files import FilePath, read_text

_FOLDER, _SLOT = "lessons/languages", re.compile(r"\{\d\}")
_CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*")


def languages() -> list[str]:
    return sorted(path.stem for path in (resources.DATA / _FOLDER).glob("*.toml"))


def labels_in(language: FilePath) -> dict[str, str]:
    """By a language's code, such as nl or nl-BE, or from a .toml file."""
    if str(language).lower().endswith(".toml"):
        return _from_file(Path(language))
    if not (bundled := _bundled(str(language))):
        raise SignLangError(
            f"There are no labels in the language '{language}'. There are: "
            f"{', '.join(languages())}. For another, give a .toml file of your own."
        )
    return bundled


def _bundled(code: str) -> dict[str, str]:
    main = re.split("[-_]", code)[0].lower()
    return dict(resources.table(f"{_FOLDER}/{main}")) if main in languages() else {}


def _from_file(path: Path) -> dict[str, str]:
    """What the file leaves out is in the language of its `code`, or else in English."""
    try:
        own = tomllib.loads(read_text(path, 1).content)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SignLangError(f"{path}: this is not TOML: {error}.") from error
    english = _bundled("en")
    for name, text in own.items():
        if name not in english:
            raise SignLangError(f"{path}: there is no label '{name}'.{near_matches(name, english)}")
        if not isinstance(text, str):
            raise SignLangError(f"{path}: the label '{name}' must be text in quotation marks.")
        if set(_SLOT.findall(text)) != set(slots := _SLOT.findall(english[name])):
            raise SignLangError(
                f"{path}: the label '{name}' must have {' and '.join(slots) or 'no {0}'}, "
                f"as in '{english[name]}'."
            )
    labels = (_bundled(own.get("code", "")) or english) | own
    if not _CODE.fullmatch(labels["code"]):
        raise SignLangError(f"{path}: 'code' must be a language's code, such as de or pt-BR.")
    if labels["direction"] not in ("ltr", "rtl"):
        raise SignLangError(f"{path}: 'direction' must be ltr or rtl.")
    return labels | {"code": labels["code"].replace("_", "-")}
