"""20 Newsgroups as bags of words, cleaned as for ChebNet (Defferrard et al. 2016)."""

import re
import tarfile
from pathlib import Path, PurePosixPath

import numpy as np
import torch
from sklearn.datasets import _twenty_newsgroups as parts_of_a_message
from sklearn.feature_extraction.text import CountVectorizer
from torch_geometric.data import Data

VOCABULARY = 10_000
# The fewest words in a training message, and the fewest of the vocabulary in any.
FEWEST_WORDS, FEWEST_KNOWN = 20, 5
# A message with this many of the word "ax" is an encoded image.
ENCODED = 1000


def newsgroups(archive: Path) -> Data:
    """``x`` counts the commonest training ``words``, and ``texts`` are the training messages."""
    with tarfile.open(archive) as files:
        messages = {
            PurePosixPath(member.name).parts[-3:]: clean(file.read().decode("latin-1"))
            for member in files
            if (file := files.extractfile(member))
        }
    parts, groups, _ = map(np.array, zip(*sorted(messages), strict=True))
    texts = np.array([messages[key] for key in sorted(messages)], dtype=object)
    tested = np.char.endswith(parts, "test")
    trained = ~tested & [
        len(words) >= FEWEST_WORDS and words.count("ax") < ENCODED
        for words in map(str.split, texts)
    ]
    counter = CountVectorizer(stop_words="english")
    counts = counter.fit_transform(texts)
    # Only the training messages choose the words. Ties go by the alphabet, on every machine.
    uses = counts[trained].sum(axis=0).A1
    commonest = np.argsort(-uses, kind="stable")[: min(VOCABULARY, np.count_nonzero(uses))]
    counts = counts[:, commonest]
    kept = (trained | tested) & (counts.sum(axis=1).A1 >= FEWEST_KNOWN)
    classes, y = np.unique(groups[kept], return_inverse=True)
    entries = counts[kept].tocoo()
    places, values = torch.tensor(np.stack(entries.coords)), torch.tensor(entries.data).float()
    return Data(
        x=torch.sparse_coo_tensor(places, values, entries.shape, check_invariants=True).coalesce(),
        y=torch.from_numpy(y),
        test_mask=torch.from_numpy(tested[kept]),
        classes=classes.tolist(),
        words=counter.get_feature_names_out()[commonest].tolist(),
        texts=texts[trained].tolist(),
    )


def clean(message: str) -> str:
    """Its own words in lower case, without its header, signature and quotations."""
    body = parts_of_a_message.strip_newsgroup_header(message)
    body = parts_of_a_message.strip_newsgroup_footer(body)
    body = parts_of_a_message.strip_newsgroup_quoting(body)
    body = re.sub(r"\d+", " num ", body).replace("$", " dollar ")
    return " ".join(re.findall("[a-z]+", body.lower()))
