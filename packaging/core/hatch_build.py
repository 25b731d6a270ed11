"""Take the library and its licence from the checkout. A source distribution has them already."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FromTheCheckout(BuildHookInterface):
    def initialize(self, version, build_data):
        if Path(self.root, "nngp_core").is_dir():
            return
        checkout = Path(self.root).parents[1]
        build_data["force_include"][str(checkout / "nngp_core")] = "nngp_core"
        beside = build_data["force_include" if self.target_name == "sdist" else "extra_metadata"]
        beside[str(checkout / "LICENSE")] = "LICENSE"
