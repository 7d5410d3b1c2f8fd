"""The peers' side of the discovery benchmark: `JOB FILE` prints each method's best expressions as JSON."""

import json
import re
import sys
from pathlib import Path

# The quickest tokenizer that keeps counts from crossing punctuation, which favours the peers' times.
BREAK, WORD = re.compile(r"[^\w\s'-]+|--|\n"), re.compile(r"\w+(?:'\w+)?")
KEPT = 800  # enough for 500 after variants are merged


def stretches(path):
    return [words for part in BREAK.split(Path(path).read_text().lower()) if (words := WORD.findall(part))]


def nltk_ranks(documents, sizes, without=()):
    from nltk import collocations
    from nltk.metrics import association

    ranks = {}
    for size in sizes:
        finder = getattr(collocations, f"{size}CollocationFinder").from_documents(documents)
        finder.apply_freq_filter(3)
        finder.apply_word_filter(without.__contains__)
        measures = getattr(association, f"{size}AssocMeasures")
        for name in ("pmi", "student_t", "likelihood_ratio", "dice" if size == "Bigram" else "jaccard"):
            ranks[f"NLTK {size.lower()}s, {name}"] = list(map(" ".join, finder.nbest(getattr(measures, name), KEPT)))
    return ranks


def nltk(documents):
    from gensim.parsing.preprocessing import STOPWORDS

    filtered = nltk_ranks(documents, ["Bigram"], STOPWORDS)
    return nltk_ranks(documents, ["Bigram", "Trigram"]) | {f"{name}, no stop words": v for name, v in filtered.items()}


def nltk_up_to_2(documents):
    return nltk_ranks(documents, ["Bigram"])


def nltk_up_to_4(documents):
    return nltk_ranks(documents, ["Bigram", "Trigram", "Quadgram"])


def gensim(documents):
    from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

    ranks = {}
    for scoring in ("default", "npmi"):
        for label, connectors in (("", frozenset()), (", connector words", ENGLISH_CONNECTOR_WORDS)):
            scores = Phrases(
                documents, 3, 1e-6, delimiter=" ", scoring=scoring, connector_words=connectors
            ).export_phrases()
            ranks[f"gensim, {scoring}{label}"] = sorted(scores, key=scores.get, reverse=True)[:KEPT]
    return ranks


def remerge(documents):
    import remerge

    return {
        f"remerge-mwe, {method}": [
            " ".join(winner.merged_lexeme.word)
            for winner in remerge.run(documents, 560, method=method, min_count=3, progress_bar="none")
        ]
        for method in ("log_likelihood", "npmi")
    }


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](stretches(sys.argv[2]))))
