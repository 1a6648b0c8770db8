"""The models installed for a site, each loaded when it is first used."""

import hashlib
import threading
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import cast

from appliance.errors import ApplianceError
from appliance.inference.encoders import Embedder, Reranker
from appliance.inference.installation import (
    GGUF,
    REMEDY,
    ROLES,
    Installation,
    Role,
    read_installation,
    roles_in_use,
)
from appliance.inference.language_model import LanguageModel
from appliance.inference.reference import agree, reference_outputs
from appliance.inference.supervisor import Supervisor
from appliance.settings.models import NO_RERANKER
from appliance.settings.site import Site

Model = Embedder | Reranker | LanguageModel


def load_model(role: Role, folder: Path, checksum: str, site: Site, pool: Executor) -> Model:
    if role == "embedder":
        return Embedder(folder, checksum, pool)
    if role == "reranker":
        return Reranker(folder, pool)
    settings = site.settings.models
    return LanguageModel(Supervisor(folder / GGUF, settings), settings)


class Models:
    """Safe to share between threads. Give `installation` to try one that is staged, not active."""

    def __init__(self, site: Site, installation: Installation | None = None) -> None:
        installation = installation or read_installation(site.models)
        if installation is None:
            raise ApplianceError(f"No models are installed in {site.models}. {REMEDY}")
        _check_settings(site, installation)
        settings = site.settings.models
        self.profile = installation.profile
        self.folder = site.models
        self.parts = {role: installation.parts[role] for role in roles_in_use(settings)}
        self.checksums: dict[str, str] = {
            # A server's weights are out of sight, so its address stands for them.
            "language_model": hashlib.sha256(str(settings.server_url).encode()).hexdigest(),
            "reranker": NO_RERANKER,
            **{role: part.checksum for role, part in self.parts.items()},
        }
        self._site = site
        self._pool = ThreadPoolExecutor(settings.threads, thread_name_prefix="encoder")
        self._locks = {role: threading.Lock() for role in ROLES}
        self._loaded: dict[Role, Model] = {}

    @property
    def embedder(self) -> Embedder:
        return cast(Embedder, self._model("embedder"))

    @property
    def reranker(self) -> Reranker | None:
        return cast(Reranker, self._model("reranker")) if "reranker" in self.parts else None

    @property
    def language_model(self) -> LanguageModel:
        return cast(LanguageModel, self._model("language_model"))

    def warm_up(self) -> None:
        """Load the encoders side by side. The language model's worker starts, unwaited for."""
        with ThreadPoolExecutor(len(ROLES)) as loaders:
            list(loaders.map(self._model, {"language_model", *self.parts}))

    def verify(self) -> None:
        """Read every file in full against its checksum."""
        for role in self.parts:
            self._check_files(role, thorough=True)

    def check_reference_outputs(self) -> None:
        """Check that this CPU computes what the one that prepared the models did."""
        for role, part in self.parts.items():
            if not agree(role, reference_outputs(self._model(role)), part.reference):
                raise ApplianceError(
                    f"{part.source} gives other results on this CPU than where it was prepared. "
                    "Prepare the models on a machine with this kind of CPU."
                )

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        with self._locks["language_model"]:
            if isinstance(running := self._loaded.get("language_model"), LanguageModel):
                running.close()

    def _model(self, role: Role) -> Model:
        with self._locks[role]:
            if role not in self._loaded:
                self._loaded[role] = self._load(role)
            return self._loaded[role]

    def _load(self, role: Role) -> Model:
        site, settings = self._site, self._site.settings.models
        if part := self.parts.get(role):
            self._check_files(role, thorough=False)
            return load_model(role, site.models / part.folder, part.checksum, site, self._pool)
        from appliance.inference.llama_server import LlamaServer

        key_file = settings.server_key_file and site.root / settings.server_key_file
        server = LlamaServer(str(settings.server_url), key_file, settings.context_tokens)
        return LanguageModel(server, settings)

    def _check_files(self, role: Role, *, thorough: bool) -> None:
        if damaged := self.parts[role].damaged(self.folder, thorough=thorough):
            raise ApplianceError(
                f"{damaged[0]} is missing or does not match its checksum. "
                "Delete it and run `appliance models fetch`, or restore it from the bundle."
            )


def _check_settings(site: Site, installation: Installation) -> None:
    """Never serve with another model than the one that the settings name."""
    settings = site.settings.models
    if settings.profile not in (None, installation.profile):
        raise ApplianceError(
            f"The settings name the profile '{settings.profile}', "
            f"but '{installation.profile}' is installed. {REMEDY}"
        )
    for role in roles_in_use(settings):
        named, part = getattr(settings, role), installation.parts.get(role)
        if part is None or named not in (None, part.source):
            missing = named or f"The {role.replace('_', ' ')}"
            raise ApplianceError(f"{missing} is not installed in {site.models}. {REMEDY}")
        if part.tuned_from and not settings.tuned:
            raise ApplianceError(f"{part.source} is tuned, but models.tuned is false. {REMEDY}")
