"""A cache of what each model makes of each enrolment. A template goes when its enrolment does.

One that has grown is kept apart, under the revision of its learnt strides, and goes when those change. So a release
that does not learn, and could not honour a withdrawal from it, never reads one.
"""

from collections.abc import Iterator
from contextlib import suppress

from solegate.cipher import Unreadable
from solegate.evidence import Modality
from solegate.store.database import Database
from solegate.store.vault import KeySlot, Vault


class Templates:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault

    def of_model(self, modality: Modality, model: str) -> Iterator[tuple[str, bytes]]:
        query = "SELECT guest, secrets, template FROM templates JOIN secrets USING (guest) WHERE modality=? AND model=?"
        for key, secrets, sealed in self._database.stream(query, modality, model):
            with suppress(Unreadable):  # a damaged one is built again
                yield key, self._vault.unlock(secrets, KeySlot.ENROLMENTS).open(sealed, model)

    def put(self, key: str, modality: Modality, enrolment_id: str, model: str, template: bytes) -> None:
        """Keep a template, unless its enrolment was replaced or erased while it was being built."""
        self._database.run(
            "INSERT OR REPLACE INTO templates (guest, modality, model, template)"
            " SELECT guest, modality, ?, ? FROM enrolments WHERE guest = ? AND modality = ? AND id = ?",
            *(model, self._vault.cipher(key, KeySlot.ENROLMENTS).seal(template, model), key, modality, enrolment_id),
        )

    def grown_of_model(self, model: str) -> Iterator[tuple[str, str, bytes]]:
        """Each guest's key, the basis on which their strides were learnt, and their template."""
        query = "SELECT guest, basis, template FROM grown_templates JOIN learning USING (revision) WHERE model = ?"
        for key, basis, sealed in self._database.stream(query, model):
            with suppress(Unreadable):
                yield key, basis, self._vault.learning_cipher(key).open(sealed, model)

    def put_grown(self, key: str, revision: int, model: str, template: bytes) -> None:
        """Keep a grown template, unless its strides changed while it was being built."""
        self._database.run(
            "INSERT OR REPLACE INTO grown_templates (revision, model, template)"
            " SELECT revision, ?, ? FROM learning WHERE revision = ?",
            *(model, self._vault.learning_cipher(key).seal(template, model), revision),
        )

    def drop_others(self, modality: Modality, model: str) -> None:
        if modality == "mat":
            self._database.run("DELETE FROM grown_templates WHERE model != ?", model)
        self._database.run("DELETE FROM templates WHERE modality = ? AND model != ?", modality, model)
