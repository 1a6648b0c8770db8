"""Refits the shipped calibration of the installed models: `python -m training.calibration`."""

import tempfile
from contextlib import closing
from pathlib import Path

from appliance.evaluation.calibrate import RememberingModels
from appliance.evaluation.packaged_sites import fit_packaged, packaged_course
from appliance.settings.calibration import PACKAGED, file_name, write_calibration
from appliance.settings.site import load_site

with closing(RememberingModels(load_site(Path()))) as models, tempfile.TemporaryDirectory() as tmp:
    fitted = fit_packaged(packaged_course(Path(tmp), models), models, print)
    write_calibration(fitted, PACKAGED / file_name(models.checksums))
