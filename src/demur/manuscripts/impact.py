"""Why a cited claim carries weight. The cues are English, and err toward checking more."""

import re
from enum import StrEnum

from demur.core.manuscript import Part, Sentence


class Impact(StrEnum):
    HEADLINE = "headline"
    NUMERICAL = "numerical"
    CAUSAL = "causal"
    METHODS_CRITICAL = "methods-critical"
    DISPUTED = "disputed"


_NUMERICAL = re.compile(
    r"""(?<![\w.,])\d[\d,.]{0,20}[\s-]?(?:%|per\s?cent|×|x\b|fold|times\b|[mb]illion|trillion|thousand
        |(?:[kmcµμn]?[gml]|ms|h|min|hz|mmhg|bpm|[kmgt]?b|people|children|(?:wo)?men|mice)\b|°)
    | \b(?:two|three|four|five|six|seven|eight|nine|ten|[a-z]{3,5}ty)[\s-](?:per\s?cent|times)\b
    | \b(?:one|two|three)\ in\ (?:two|three|four|five|six|ten|\d+)\b | \borders?\ of\ magnitude
    | (?:[=<>≤≥±$€£]|\b(?:at\ least|at\ most|up\ to|(?:more|less|fewer)\ than|(?:threshold|cut-?off)\ of
        |\b(?:above|below|exceeds?)))
        \s?[−-]?\.?\d[\d,.]{0,20}
    | \b\d{1,9}\ (?:out\ )?of\ (?:the\ )?\d+
    | (?<![\w.,-])(?:\d{1,3}(?:,\d{3})+|0?\.\d+)
    | \b(?:mean|median|average|ratio|size|score|rate|accuracy|by|of|is|was|were|(?:reach|achiev)\w+)
        \ \d{1,9}\.\d+
    | (?<![\w.,-])(?!(?:19|20)\d\d\b)\d{2,9}\ [a-z]{3,20}(?<![siu])s\b
    | \b(?:doubl|tripl|halv)(?:es|ed|ing)\b | \btwice\ as\b | \b(?:two|three|four|five|ten)-?fold\b
    | \b(?:half|a\ third|a\ quarter|two[\s-]thirds|three[\s-]quarters)\ of\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CAUSAL = re.compile(
    r"""\b(?:caus(?:e[sd]?|ing|al(?:ly)?)|because|due\ to|owing\ to|(?:leads?|led|leading)\ to
    | result(?:s|ed|ing)?\ (?:in|from)|(?:gives?|gave)\ rise\ to|responsible\ for|attribut(?:able|ed)\ to
    | driven\ by|drives|contribut(?:es?|ed)\ to|effects?\ of\ (?:\S+\ ){1,6}on|protects?\ against
    | (?<!is\ )(?:induc|reduc|increas|decreas|improv|promot|enhanc|mediat|influenc|regulat|enabl|accelerat
        |mitigat|alleviat|exacerbat|stimulat)e[sd]?(?!\ (?:interest|attention))
    | (?:prevent|trigger|inhibit|impair|affect|worsen|boost|disrupt|suppress)(?:e?s|ed)?|lowers|raises
    | (?:impact|effect)s?\ on|consequence\ of|stems?\ from|makes?\ (?:\S+\ ){1,3}(?:more|less))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_RELIANCE = re.compile(
    r"""\b(?:us(?:e|ed|ing)|follow(?:s|ed|ing)?|based\ on|according\ to|ad[ao]pt(?:s|ed)?|appl(?:y|ied)
    | employ(?:s|ed)?|implement(?:s|ed)?|validated|(?:as|previously)\ described|rel(?:y|ies|ied)\ on
    | protocols?|procedures?|assum(?:es?|ed|ption)|as\ in|(?:measured|assessed|computed|estimated)
    | calculated|validity|reliability|(?:was|were)\ \w+ed\ (?:with|by|in|on|per|via))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_OWN_RELIANCE = re.compile(
    r"""
      \b (?: we | our[ ]\w+ ) [ ] (?: \w+[ ] )?                     # our model also
      (?: use[sd]? | follow(?:s|ed)? | ad[ao]pt(?:s|ed)? | employ(?:s|ed)? | rel(?:y|ie[sd]) | builds?[ ]on
        | is[ ]based[ ]on | appl(?:y|ie[sd]) | extend(?:s|ed)?      # builds on
        | (?:train|evaluate)e?d? [ ] (?:on|with) ) \b
    | \b we [ ] [^.;]{1,60} [ ] using \b                            # we scored them using
    | ^ following \b [^.;]{0,80} ,[ ]we \b                          # Following [3], we
    """,
    re.IGNORECASE | re.VERBOSE,
)
_DISPUTED = re.compile(
    r"""\b(?:contradict\w*|disputed?|controvers\w+|contested|conflicting|but\ see|at\ odds\ with
    | inconsistent\ with|contrary\ to|(?:fail(?:s|ed|ures?)?|unable)\ to\ (?:replicate|reproduce)
    | not\ (?:been\ )?replicated?|(?:called|calls?)\ into\ question|(?:is|are|remains?|been)\ debated
    | been\ (?:challenged|questioned)|mixed\ (?:evidence|findings|results)
    | disagree\w*|refut(?:e[sd]|ation)|retracted|critici[sz]ed|(?:of|under|ongoing)\ debate|no\ consensus
    | (?:is|are|remains?|been|were)\ (?:mixed|inconsistent|split|divided)|casts?\ doubt
    | challenge[sd]\ (?:this|that|the\ (?:view|claim|idea))
    | in\ contrast\ to\ (?:earlier|previous|prior))\b""",
    re.IGNORECASE | re.VERBOSE,
)


def impacts(sentence: Sentence) -> dict[Impact, str]:
    """Each kind of impact that the sentence has, and what shows it."""
    cues = {
        Impact.NUMERICAL: _NUMERICAL,
        Impact.CAUSAL: _CAUSAL,
        Impact.METHODS_CRITICAL: _RELIANCE if sentence.part is Part.METHODS else _OWN_RELIANCE,
        Impact.DISPUTED: _DISPUTED,
    }
    found = {}
    if sentence.part in (Part.ABSTRACT, Part.CONCLUSION):
        found[Impact.HEADLINE] = f"cited in the {sentence.part}"
    for impact, cue in cues.items():
        if match := cue.search(sentence.text):
            found[impact] = f'"{match[0].strip(" ,.")}" at {sentence.location}'
    return found
