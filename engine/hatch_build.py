"""The engine takes its version and its dependencies from the whole package."""

import re
import runpy
import tomllib
from pathlib import Path

from hatchling.metadata.plugin.interface import MetadataHookInterface

_ONLY_FOR_THE_COURSE = re.compile(r"(keras|pooch|tensorflow|threadpoolctl)\b")


class FromThePackage(MetadataHookInterface):
    def update(self, metadata: dict) -> None:
        root = Path(self.root).parent
        project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        version = runpy.run_path(str(root / "autograder/core/version.py"))["__version__"]
        metadata["version"] = f"{version}+engine"
        metadata["dependencies"] = [
            name for name in project["dependencies"] if not _ONLY_FOR_THE_COURSE.match(name)
        ]
        metadata["optional-dependencies"] = {"dask": project["optional-dependencies"]["dask"]}
