"""Settings that can be saved and used again."""

import dataclasses
import json
from pathlib import Path
from typing import Any, ClassVar, Self

from rima._atomic import StrPath, replacing

FORMAT_VERSION = 1


@dataclasses.dataclass(frozen=True)
class Settings:
    """A frozen dataclass of plain values, which checks them in `__post_init__`."""

    kind: ClassVar[str]

    def as_dict(self) -> dict[str, Any]:
        """The values by name."""
        return dataclasses.asdict(self)

    def save(self, path: StrPath) -> None:
        """Write the settings as JSON."""
        stored = {"format_version": FORMAT_VERSION, "kind": self.kind, "settings": self.as_dict()}
        with replacing(path) as partial:
            partial.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read what `save` wrote."""
        try:
            match json.loads(Path(path).read_bytes()):
                case {"format_version": version} if version != FORMAT_VERSION:
                    raise ValueError(f"this rima reads format {FORMAT_VERSION}, not {version!r}")
                case {"kind": kind} if kind != cls.kind:
                    raise ValueError(f"it holds settings for {kind!r}")
                case {"format_version": _, "kind": _, "settings": dict(values)}:
                    return cls(**values)
            raise ValueError("it is not a settings file of rima's")
        except (ValueError, TypeError, RecursionError) as error:
            raise ValueError(f"{path}: cannot be read as {cls.kind} settings: {error}") from None
