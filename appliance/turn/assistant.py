"""The long-lived parts that turns use: models, vocabulary, calibration and the snapshot."""

import logging
import shutil
import threading
from datetime import date

from appliance.access.folders import hidden_folders
from appliance.access.principal import Principal
from appliance.answering.gate import Gate
from appliance.answering.writing.qualification import qualified_jobs
from appliance.flows.business_days import load_calendar
from appliance.flows.definition import Flow
from appliance.flows.loading import load_flows
from appliance.inference.installed import Models
from appliance.knowledge.shelf import Shelf
from appliance.knowledge.view import View
from appliance.routing.desk import Desk
from appliance.settings.calibration import Calibration, load_calibration
from appliance.settings.domains import DomainSettings, load_domains
from appliance.settings.site import Site
from appliance.spanish.vocabulary import Vocabulary
from appliance.turn.coherence import mismatches

_UNCONFIGURED = DomainSettings()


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
        self.flows = load_flows(site.config, site.settings.procedures.connectors)
        self.calendar = load_calendar(site.config)
        self.can_scan = shutil.which("tesseract") is not None
        self.calibration = calibration or load_calibration(site, models.checksums)
        # A calibration on trial is judged by itself, with no model to mend or reword its answers.
        self.jobs = frozenset() if calibration else qualified_jobs(site, models.checksums)
        self.floor = site.settings.answers.floor
        self.shelf = shelf or Shelf(site.data, models.embedder.checksum)
        self._desk: Desk | None = None
        self._lock = threading.Lock()

    @property
    def gate(self) -> Gate:
        return Gate(self.models.reranker, self.calibration)

    def domain(self, key: str | None) -> DomainSettings:
        return self.domains.get(key or "") or _UNCONFIGURED

    def startable(self, domain: str | None = None) -> list[Flow]:
        """The procedures of one domain, or of all."""
        return [
            flow
            for flow in self.flows.values()
            if domain in (None, flow.domain) and "start" in self.domain(flow.domain).allowed
        ]

    def queue(self, domain: str | None) -> str:
        return self.domain(domain).queue or self.site.settings.handoff.default_queue

    def view(self, principal: Principal, today: date) -> View:
        """What the principal may read of the snapshot being served."""
        snapshot = self.shelf.current()
        paths = [source.path for source in snapshot.sources.values()]
        hidden = hidden_folders(principal, self.site.settings.access, paths)
        return View(snapshot, today, hidden | self.shelf.withdrawn())

    def open_desk(self, principal: Principal, today: date) -> tuple[Desk, View]:
        """Both are of one snapshot, which a turn reads throughout."""
        view = self.view(principal, today)
        with self._lock:
            if self._desk is None or self._desk.snapshot is not view.snapshot:
                # Not fatal: a nightly index that loses a row must not stop every other answer.
                for problem in mismatches(self.site, self.flows, view.snapshot):
                    logging.getLogger(__name__).warning("%s", problem)
                self._desk = Desk(
                    view.snapshot,
                    self.models,
                    self.vocabulary,
                    self.calibration,
                    self.site.settings.routing,
                    self.domains,
                )
            return self._desk, view
