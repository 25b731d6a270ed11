"""Take the library and its licence from the checkout, or from within a source distribution."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FromTheCheckout(BuildHookInterface):
    def initialize(self, version, build_data):
        here = Path(self.root)
        root = here if (here / "nngp_core").is_dir() else here.parents[1]
        build_data["force_include"][str(root / "nngp_core")] = "nngp_core"
        if self.target_name == "sdist":
            build_data["force_include"][str(root / "LICENSE")] = "LICENSE"
        elif root != here:  # Otherwise Hatch finds it.
            build_data["extra_metadata"][str(root / "LICENSE")] = "LICENSE"
