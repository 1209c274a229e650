"""Has a set term been reworded into nonsense, as a paraphrasing tool does to "random forest"?"""

import re
from collections.abc import Iterator

from demur.core.evidence import ProbeResult
from demur.core.items import Kind
from demur.manuscripts.residue.quoting import is_quoted, texts_of
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Scanned

_REWORDINGS = {
    "artificial intelligence": (
        "counterfeit consciousness",
        "counterfeit intelligence",
        "man-made consciousness",
        "man-made brainpower",
    ),
    "artificial neural network": ("counterfeit neural", "fake neural organization"),
    "big data": ("colossal information",),
    "breast cancer": (
        "bosom peril",
        "bosom malignancy",
        "bosom malignant growth",
        "bosom disease",
        "bosom cancer",
    ),
    "cloud computing": ("haze figuring", "distributed figuring"),
    "convolutional neural network": ("convolutional neural organization", "convolutional brain organization"),
    "deep neural network": ("profound neural", "profound brain organization"),
    "decision tree": ("choice tree classifier",),
    "face recognition": ("face acknowledgment", "facial acknowledgment"),
    "heart attack": ("coronary episode assault", "heart assault"),
    "high-performance computing": ("elite figuring", "superior figuring"),
    "kidney failure": ("kidney disappointment", "renal disappointment"),
    "lactose intolerance": ("lactose bigotry", "lactose narrow mindedness"),
    "linear regression": ("straight relapse",),
    "logistic regression": ("calculated relapse", "strategic relapse"),
    "magnetic resonance": ("attractive reverberation",),
    "mean square error": ("mean square blunder", "mean squared blunder", "mean square mistake"),
    "naive Bayes": ("credulous bayes", "gullible bayes", "innocent bayes", "guileless bayes"),
    "nucleic acid": ("nucleic corrosive",),
    "amino acid": ("amino corrosive",),
    "Parkinson's disease": ("parkinson's ailment", "parkinson's sickness"),
    "random forest": (
        "irregular timberland",
        "arbitrary timberland",
        "irregular woodland classifier",
        "arbitrary backwoods",
        "irregular backwoods",
    ),
    "signal to noise": (
        "flag to commotion",
        "flag to clamor",
        "sign to commotion",
        "sign to clamor",
        "signal to commotion",
        "signal to clamor",
    ),
    "speech recognition": ("discourse acknowledgment",),
    "support vector machine": ("bolster vector machine", "backing vector machine", "help vector machine"),
}
"""Each of these has no meaning of its own in any field."""
_TERMS = {reworded: term for term, each in _REWORDINGS.items() for reworded in each}
_REWORDED = re.compile(rf"\b(?:{'|'.join(map(re.escape, _TERMS))})", re.I | re.ASCII)
_STUDIES_THEM = re.compile(r"tortured phrase", re.I)


class RewordedTermProbe(ManuscriptProbe):
    name = "reworded-term"
    criterion = "No set term of a field has been reworded into a phrase without meaning."
    kind = Kind.TEXT

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        whole = paper.text.lower()
        if not any(reworded in whole for reworded in _TERMS) or _STUDIES_THEM.search(paper.text):
            return
        for sentence in paper.derive(texts_of):
            for found in _REWORDED.finditer(sentence.text):
                if not is_quoted(found):
                    reworded = found[0].lower()
                    message = f'"{found[0]}" may be "{_TERMS[reworded]}", reworded word by word'
                    yield CheckedText.whole(
                        sentence, self.finds(ProbeResult.SUSPECTS, "reworded", message, reworded)
                    )


REWORDED_TERM = RewordedTermProbe()
