"""The words that a guest reads before they consent. A site can have its own, in its own language."""

import re
from pathlib import Path

from pydantic import ValidationError

from solegate.config import read_toml
from solegate.errors import SolegateError
from solegate.schema import Strict, explain


class ConsentWords(Strict):
    language: str = "en"
    title: str = "May our doors know you by your feet?"
    introduction: str = "This is your choice. If you say no, you get in with a wristband, on the same terms."
    recognition: str = (
        "Recognise me by my feet. You may record how I walk, or scan my soles, and use that to open the doors for me. "
        "This is biometric data. You delete it a day after my last ticket ends."
    )
    learning: str = (
        "Learn from my visits. The doors may keep some of my steps when I come, so that they know me more surely."
    )
    training: str = (
        "Use my steps to improve the doors for everyone. They may be used to train this spa's recognition model."
    )
    rights: str = "You can take any of this back at reception, at any time. You can also ask to see or erase your data."
    button: str = "Save my answers"

    def heading_and_rest(self, purpose: str) -> tuple[str, str]:
        """Split the words for a purpose after their first sentence."""
        heading, *rest = re.split(r"(?<=[.!?])\s+|(?<=。)", getattr(self, purpose).strip(), maxsplit=1)
        return heading, "".join(rest)


def read_consent_words(folder: Path) -> ConsentWords:
    path = folder / "consent.toml"
    try:
        return ConsentWords.model_validate(read_toml(path) if path.exists() else {})
    except ValidationError as error:
        raise SolegateError(f"{path}: {explain(error, ConsentWords, 'a part of the consent form')}") from None
