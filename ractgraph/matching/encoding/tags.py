"""A few words about each column, from a local text-to-text model."""

import logging
from collections.abc import Callable, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

import numpy as np

from ractgraph.errors import RactgraphError
from ractgraph.matching.caches import TAGS
from ractgraph.matching.encoding.cache import VectorCache
from ractgraph.matching.encoding.encoder import identity
from ractgraph.model.schema import Column
from ractgraph.model.words import split_name
from ractgraph.plumbing.progress import track

_SAMPLES = 5
_MOST_TAGS = 5
_MOST_TOKENS = 12
_PROMPTS_PER_BATCH = 16

log = logging.getLogger(__name__)


def prompt(column: Column) -> str:
    """A column's samples are masked already, so the model never sees a personal value."""
    samples = "; ".join(column.samples[:_SAMPLES])
    values = f" It holds values such as: {samples}." if samples else ""
    name = " ".join(split_name(column.name)) or column.name
    return f'A table has a column named "{name}".{values} Give three keywords for its subject.'


def column_tags(columns: Sequence[Column], model: str, home: Path) -> list[str]:
    """The model loads only when a prompt is missing from the cache."""
    digest = sha256(identity(model).encode()).hexdigest()[:16]
    # Answers lie in the vectors' kind of store, as code points.
    store = VectorCache(home / TAGS / f"{digest}.sqlite")
    prompts = [prompt(column) for column in columns]
    tags = {
        text: "".join(map(chr, codes.astype(int))) for text, codes in store.read(prompts).items()
    }
    missing = sorted(set(prompts) - tags.keys(), key=lambda text: (len(text), text))
    starts = range(0, len(missing), _PROMPTS_PER_BATCH)
    for start in track(starts, "Tagging", len(starts)):
        batch = missing[start : start + _PROMPTS_PER_BATCH]
        for text, answer in zip(batch, _load(model)(batch), strict=True):
            tags[text] = " ".join(list(dict.fromkeys(split_name(answer)))[:_MOST_TAGS])
            store.write([text], np.array([list(map(ord, tags[text]))], np.float32))
    return [tags[text] for text in prompts]


@cache
def _load(name: str) -> Callable[[list[str]], list[str]]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    log.info("Loading the model %s for tags.", name)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    except Exception as error:  # the hub, its HTTP client and the loader have their own types
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise RactgraphError(
            f"Could not load {name} for tags ({cause}). Give --tags the name or the folder of a "
            "text-to-text model, such as google/flan-t5-base."
        ) from error

    def answer(prompts: list[str]) -> list[str]:
        inputs = tokenizer(prompts, padding=True, truncation=True, return_tensors="pt")
        outputs = model.generate(**inputs, max_new_tokens=_MOST_TOKENS, do_sample=False)
        return list(tokenizer.batch_decode(outputs, skip_special_tokens=True))

    return answer
