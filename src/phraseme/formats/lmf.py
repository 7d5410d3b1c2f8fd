"""WN-LMF wordnets: read for their senses, and copied with some of these flagged."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import IO, NamedTuple
from xml.parsers import expat

from phraseme.errors import InputError

LARGEST = 1_000_000_000  # bytes, unpacked; the largest wordnets have a few hundred million
_DEEPEST = 20
_START_TAG = re.compile(rb"""<[^\s/>]+((?:\s+[^\s=]+\s*=\s*(?:"[^"]*"|'[^']*'))*)""")
_ATTRIBUTE = re.compile(rb"""\s+([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
_UNDEFINED_ENTITY = re.compile(
    rb"<!--.*?-->|<!\[CDATA\[.*?]]>|&(?!#|(?:amp|lt|gt|quot|apos);)([\w.-]{1,99});", re.DOTALL
)


class Sense(NamedTuple):
    id: str
    lemma: str
    pos: str
    language: str
    synset: str
    offset: int  # of its tag in the file


@dataclass(slots=True)
class Synset:
    offset: int
    ili: str
    definition: str = ""
    hypernyms: list[str] = field(default_factory=list)
    is_instance: bool = False


@dataclass
class Wordnet:
    content: bytes = field(repr=False)
    senses: list[Sense] = field(default_factory=list)
    synsets: dict[str, Synset] = field(default_factory=dict)


class _Reader:
    def __init__(self, content: bytes, file: str) -> None:
        self.wordnet, self._file = Wordnet(content), file
        self.parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        parser.EntityDeclHandler = self._entity
        self._open: list[str] = []
        self._lemmas: dict[str, tuple[str, str]] = {}
        self._entry = self._language = ""
        self._synset, self._synset_id, self._defined = Synset(0, ""), "", False
        self.hyponyms: list[tuple[str, str]] = []

    def _error(self, message: str) -> InputError:
        return InputError(message, self._file, self.parser.CurrentLineNumber)

    def _entity(self, name: str, *_: object) -> None:
        raise self._error(f"declares the entity '{name}', which WN-LMF has no use for. Write the text out in full.")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if (not self._open and name != "LexicalResource") or len(self._open) > _DEEPEST:
            raise self._error(f"is not WN-LMF: <{name}> cannot stand here. Give a wordnet's XML file.")
        self._open.append(name)
        try:
            self._element(name, attributes)
        except KeyError as missing:
            raise self._error(f"<{name}> lacks its attribute {missing}. Add it.") from None

    def _element(self, name: str, attributes: dict[str, str]) -> None:
        offset = self.parser.CurrentByteIndex
        if name in ("Lexicon", "LexiconExtension"):
            self._language = attributes["language"].split("-")[0].lower()
        elif name in ("LexicalEntry", "ExternalLexicalEntry"):
            self._entry = attributes["id"]
        elif name == "Lemma":
            self._lemmas[self._entry] = attributes["writtenForm"], attributes.get("partOfSpeech", "")
        elif name == "Sense":
            if self._entry not in self._lemmas:
                raise self._error(
                    "has a <Sense> whose <Lemma> is not in the file. Add it, or the lexicon that it extends."
                )
            self.wordnet.senses.append(
                Sense(attributes["id"], *self._lemmas[self._entry], self._language, attributes["synset"], offset)
            )
        elif name == "Synset":
            self._synset_id, self._defined = attributes["id"], False
            self._synset = self.wordnet.synsets[self._synset_id] = Synset(offset, attributes.get("ili", ""))
        elif name == "ExternalSynset":
            self._synset_id = attributes["id"]
            self._synset = self.wordnet.synsets.get(self._synset_id, Synset(offset, ""))
            self._defined = bool(self._synset.definition)
        elif name == "SynsetRelation":
            if attributes["relType"] in ("hypernym", "instance_hypernym"):
                self._synset.hypernyms.append(attributes["target"])
                self._synset.is_instance |= attributes["relType"] == "instance_hypernym"
            elif attributes["relType"] == "hyponym":
                self.hyponyms.append((self._synset_id, attributes["target"]))

    def _end(self, name: str) -> None:
        self._defined |= self._open.pop() == "Definition"

    def _characters(self, text: str) -> None:
        if self._open[-1] == "Definition" and not self._defined:
            self._synset.definition += text


def read(stream: IO[bytes], file: str) -> Wordnet:
    content = stream.read(LARGEST + 1)
    if len(content) > LARGEST:
        raise InputError("is larger than 1 GB. Give one lexicon at a time.", file)
    if b"\0" in content[:100]:
        raise InputError("is not UTF-8, as WN-LMF must be. Save it as UTF-8.", file)
    reader = _Reader(content, file)
    try:
        reader.parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = expat.errors.messages[error.code]
        raise InputError(f"is not well-formed XML ({cause}). Mend it or fetch it again.", file, error.lineno) from None
    except (LookupError, ValueError):
        raise InputError("declares an encoding that cannot be read. Save it as UTF-8.", file, 1) from None
    # Under a DOCTYPE, expat drops an entity that it does not know without a word.
    if unknown := next((match for match in _UNDEFINED_ENTITY.finditer(content) if match[1]), None):
        line = content.count(b"\n", 0, unknown.start()) + 1
        raise InputError(f"uses the undefined entity {unknown[0].decode()}. Write the character itself.", file, line)
    wordnet = reader.wordnet
    for above, below in reader.hyponyms:
        if below in wordnet.synsets and above not in wordnet.synsets[below].hypernyms:
            wordnet.synsets[below].hypernyms.append(above)
    if lost := next((sense for sense in wordnet.senses if sense.synset not in wordnet.synsets), None):
        line = content.count(b"\n", 0, lost.offset) + 1
        raise InputError(f"the sense {lost.id} belongs to {lost.synset}, which is not in the file. Add it.", file, line)
    return wordnet


def write_flagged(wordnet: Wordnet, confidences: Mapping[str, float], stream: IO[bytes]) -> None:
    """The same bytes, but for the attributes of these senses, and of the synsets that have no other."""
    by_synset: dict[str, list[float | None]] = {}
    for sense in wordnet.senses:
        by_synset.setdefault(sense.synset, []).append(confidences.get(sense.id))
    flagged = {sense.offset: confidences[sense.id] for sense in wordnet.senses if sense.id in confidences}
    for synset, values in by_synset.items():
        if None not in values:
            flagged[wordnet.synsets[synset].offset] = min(value or 0.0 for value in values)
    copied = 0
    for offset, confidence in sorted(flagged.items()):
        if tag := _START_TAG.match(wordnet.content, offset):
            kept = (m[0] for m in _ATTRIBUTE.finditer(tag[1]) if m[1] not in (b"lexicalized", b"confidenceScore"))
            flag = f' lexicalized="false" confidenceScore="{confidence:.3f}"'.encode()
            stream.write(wordnet.content[copied : tag.start(1)] + b"".join(kept) + flag)
            copied = tag.end(1)
    stream.write(wordnet.content[copied:])
