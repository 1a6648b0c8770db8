"""Sites with their own `[models]` settings, over the prepared models or a copy of them."""

import shutil

from appliance.settings.models import ModelsSettings
from appliance.settings.site import Settings, Site


def site_with(root, folder, **settings):
    return Site(root, Settings(models=ModelsSettings(dir=folder, **settings)))


def linked_copy(models, target):
    """A models folder that a test may change, as long as it replaces a file before writing it."""
    for part in models.parts.values():
        (target / part.folder).mkdir(parents=True)
        for file in (models.folder / part.folder).iterdir():
            (target / part.folder / file.name).symlink_to(file)
    shutil.copyfile(models.folder / "installed.json", target / "installed.json")
    return target
