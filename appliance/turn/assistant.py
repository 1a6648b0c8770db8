"""The long-lived parts that turns use: models, vocabulary, calibration and the snapshot."""

import threading
from datetime import date

from appliance.access.principal import Principal
from appliance.answering.gate import Gate
from appliance.inference.installed import Models
from appliance.knowledge.shelf import Shelf
from appliance.knowledge.view import View
from appliance.routing.desk import Desk
from appliance.settings.calibration import Calibration, load_calibration
from appliance.settings.domains import load_domains
from appliance.settings.site import Site
from appliance.spanish.vocabulary import Vocabulary


class Assistant:
    def __init__(
        self,
        site: Site,
        models: Models,
        calibration: Calibration | None = None,
        shelf: Shelf | None = None,
    ) -> None:
        self.site = site
        self.models = models
        self.vocabulary = Vocabulary(site.config)
        self.domains = load_domains(site.config)
        self.calibration = calibration or load_calibration(site, models.checksums)
        self.floor = site.settings.answers.floor
        self.shelf = shelf or Shelf(site.data, models.embedder.checksum)
        self._desk: Desk | None = None
        self._lock = threading.Lock()

    @property
    def gate(self) -> Gate:
        return Gate(self.models.reranker, self.calibration)

    def view(self, principal: Principal, today: date) -> View:
        """What the principal may read of the snapshot being served."""
        return View(self.shelf.current(), today, self.shelf.withdrawn())

    def open_desk(self, principal: Principal, today: date) -> tuple[Desk, View]:
        """Both are of one snapshot, which a turn reads throughout."""
        view = self.view(principal, today)
        with self._lock:
            if self._desk is None or self._desk.snapshot is not view.snapshot:
                self._desk = Desk(
                    view.snapshot,
                    self.models,
                    self.vocabulary,
                    self.calibration,
                    self.site.settings.routing,
                    self.domains,
                )
            return self._desk, view
