"""Does the text hold a chatbot's own sentences, its citation tokens, or a placeholder that nobody filled?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from demur.core.evidence import ProbeResult, Weight
from demur.core.items import Kind
from demur.core.manuscript import Sentence
from demur.manuscripts.residue.hints import TextIndex
from demur.manuscripts.residue.quoting import is_quoted, studies_language_models, texts_of
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Remark, Scanned


@dataclass(frozen=True, slots=True)
class _Sign:
    code: str
    meaning: str
    pattern: re.Pattern[str]
    hint: str
    """Every match holds one of these lower-case strings, parted by |. They are much quicker to find."""
    may_be_material: bool = False
    """A paper about language models may print this as its material, so there it is only noted."""
    weight: Weight = Weight.MODERATE
    needs: re.Pattern[str] | None = None
    """The rest of the sentence must match this too, where the phrase alone is one that people use."""


def _verbose(pattern: str, flags: re.RegexFlag = re.I) -> re.Pattern[str]:
    return re.compile(pattern, flags | re.X)


_IS = r"(?:\sis|['’]s|\sare)"
_PIECE = r"""(?: version | draft | abstract | introduction | conclusion | discussion | paragraph | section
    | text | manuscript | paper | summary | rewrite | revision | translation | review | report )"""
_REWORKED = r"""(?: revised | rewritten | rephrased | reworded | paraphrased | polished | improved | refined
    | edited | shortened | condensed | expanded | humani[sz]ed | possible | suggested | more\s\w+ )"""
_I_CANNOT = r"I(?:\scannot|\scan['’]t|(?:\sam|['’]m)\s(?:unable|not\sable)\sto|\sdo(?:\snot|n['’]t)\shave)"
_OF_WRITING = _verbose(rf"""
    \b (?: {_PIECE} | title | sentence | wording | phrasing | tone | citation | reference | placeholder
         | cover\sletter | outline | word\s(?:count|limit) | rephrase | rewrite | bullet\spoint ) s? \b
""")
_CHATBOT = (
    _Sign(
        "handing-over",
        "is how a chatbot hands over a text",
        _verbose(rf"""
              \b (?: here | below ) {_IS} \s (?: an?
                | the ) \s (?:\w+\s)? {_REWORKED} ,? \s (?:[\w-]+,?\s){{0,3}}?
              {_PIECE} (?= \s (?:of|for) \s (?: your | the\s(?:\w+\s)?{_PIECE} ) | [^.]{{0,80}} : )
                                                                 # Here is a revised version of your abstract
            | \b here {_IS} \s your \s (?:\w+\s){{0,2}} {_PIECE} \b   # Here is your introduction
            | \b (?: certainly | sure | of\scourse | absolutely ) [!,.] \s (?: here | below ) {_IS} \s
              (?:[\w-]+\s){{1,4}} {_PIECE} \b                    # Certainly, here is an abstract
            | \b I (?:\shave|['’]ve) \s (?: revised | rewritten | rephrased | polished ) \s your \b
        """),
        "here|below|your",
        weight=Weight.MAJOR,
    ),
    _Sign(
        "self-description",
        "is how a chatbot speaks of itself",
        _verbose(r"""
              \b as \s an? \s (?: AI (?:\s(?:language\s)?(?:model|assistant))?
                | (?:large\s)? language \s model )
              (?: \s (?:developed|trained|created) \s by \s \w+ )? ,? \s I \b     # As an AI language model, I
            | \b I (?:\sam|['’]m) \s (?:just\s|only\s)? an? \s (?: AI \b(?![\s-](?:research|scien|eng|eth))
                                                                 | (?:large\s)? language \s model )
            # as of my last knowledge update
            | \b my \s (?: (?:last|latest) \s (?:knowledge|training) \s update
                         | (?:knowledge|training) \s cut-?\s?off )
            | \b as \s of \s my \s last \s update
            | \b I \s (?: do\snot | don['’]t | cannot | can['’]t ) \s (?:have\s)? (?:the\sability\sto\s)?
              (?: access \s (?:to\s)? real-time | browse \s the \s (?:internet|web) )
        """),
        " ai|language model|my |real-time|browse",
        may_be_material=True,
        weight=Weight.MAJOR,
    ),
    _Sign(
        "conversation",
        "is how a chatbot speaks to its user",
        _verbose(r"""
              \b (?: certainly | sure | of\scourse | absolutely ) [!,] \s (?: here
                | below ) (?:\sis|['’]s|\sare) \b
            | \b (?: would \s you \s like | do \s you \s want ) \s me \s to \s
              (?: also | revise | rewrite | expand | shorten | add | draft | format | provide | continue
                | turn
                | make | help | elaborate | generate | include | suggest ) \b
            | \b let \s me \s know \s if \s you (?: ['’]d\slike | \swould\slike | \sneed | \swant ) \b
            | \b I \s hope \s this \s (?: helps | (?:revised\s)? version )
            | \b I (?:\sam|['’]m) \s sorry, \s but \s (?: as \s an \s AI | I \s (?:cannot|can['’]t) \s
              (?: assist | provide | generate | fulfil+ | help \s with ) )
            | (?-i: \b Regenerate \s [Rr]esponse \b | \b ChatGPT \s (?: said: | can \s make \s mistakes ) )
        """),
        "here|below|me to|me know|i hope|sorry|regenerate|chatgpt",
        may_be_material=True,
    ),
    _Sign(
        "conversation",
        "is how a chatbot speaks to its user",
        _verbose(rf"""
              ^ (?: great | excellent ) \s question ! $
            | \b I \s apologi[sz]e \s for \s (?:the|any) \s (?: confusion | oversight ) \s in \s my \b
            | \b my \s (?: previous \s (?:response|answer) \s was | training \s data \s (?:only|ends|goes) )
            | \b {_I_CANNOT} \s (?: access | browse | search ) \s (?:to\s)? (?:the\s)?
              (?: external | live | real-time | (?:internet|web) \s to \s verify )  # I can't access live data
            | ^ (?: okay | ok | so | alright ) , \s the \s user \s (?: wants | is\sasking | asked ) \s me \b
        """),
        "question!|apologi|my |i can|i am |i'm |i’m |i do|the user",
        may_be_material=True,
    ),
    _Sign(
        "conversation",
        "is how a chatbot speaks to its user about a text",
        _verbose(r"""
              \b if \s you (?: ['’]d | \swould )? \s (?: want | like | wish | prefer | need | share | send )
              [^.]{0,50} \b I \s (?: can | could | will ) \b                       # If you want, I can
            | \b I (?: \scan | ['’]d\sbe\s(?:happy|glad)\sto ) \s (?:also\s)? help \s (?: you | with ) \b
            | \b (?: just \s (?: say\sthe\sword | let\sme\sknow ) | (?:shall|should)\sI\salso ) \b
            | \b (?: let \s me \s know | thank \s you \s for \s sharing \s your ) \b
            | \b would \s you \s like (?= \s an? \s (?:\w+\s){0,2} version )
            | \b I \s can \s (?:also\s)? (?: provide | draft | write | format | prepare | suggest ) \b
              (?= [^.]{0,80} \b (?: you | if \s (?:needed|helpful) ) \b )          # I can draft it if needed
            | \b I ['’]ve \s (?: rewritten | rephrased | reworded | tightened | polished | shortened ) \b
            | \b I \s (?: cannot | can['’]t ) \s verify \s the\w* (?= \s (?: citation | reference ) )
            | ^ (?: here | below ) (?: \sis | ['’]s | \sare ) (?= [^.]{0,60} \s (?:of|for) \s your \s )
            | \b feel \s free \s to \s (?: adjust | tweak | tailor | customi[sz]e | edit | modify | adapt ) \b
            | \b (?: based\son | from | since | as ) \s (?:\w+\s){0,2} you (?: \shave | ['’]ve | \sdid\snot )?
              \s (?: provided? | shared | pasted | uploaded ) \b                   # from the text you shared
            | \b (?: keep | preserv | retain | maintain ) \w* \s your \s (?: original | key | intended ) \b
            | \b with \s your \s (?: actual | real | specific ) \b                 # with your actual results
        """),
        "you|i can|i'd|i’d|i've|i’ve|say the word|me know|i also|feel free",
        may_be_material=True,
        needs=_OF_WRITING,
    ),
)
_TOKENS = (
    _Sign(
        "token",
        "is a chatbot's mark for a source, and points to nothing here",
        _verbose(
            r"""
              :? contentReference (?: \[ oaicite:\d+ \] )? (?: \{ index=\d+ \} )?
                | \[? oai_?cit (?:e|ation) \b [:\d]* \]?
            | (?: (?:file)? cite \W? )? turn \d+ (?: search | view | news | file | academia | image
            | fetch ) \d+
            | 【 \d+ (?::\d+)? † [^】]{0,80} 】                    # 【4:0†source】
            | \[ cite_start \] | \[ cite: \s? \d[\d,\s-]* \]       # [cite: 3, 7]
            | \[ (?: web | attached_file ) : \d+ \]                # [web:1]
            | \( (?: start | end ) _span \) | \b grok[_:] (?: card | render\w* )
            """,
            re.NOFLAG,
        ),
        "contentreference|oai|turn|†|[cite|[web:|[attached|_span|grok_|<grok",
    ),
    _Sign(
        "tracking-tag",
        "is the tag that a chatbot adds to a link that it gives",
        _verbose(r"\b utm_source= (?: chatgpt\.com | openai | perplexity | copilot\.com )"),
        "utm_source",
        weight=Weight.MINOR,
    ),
)
_WANTED = r"""(?: citations? | references? | refs? | sources? | name | authors? | affiliations? | institution
    | university | e-?mail | date | year | number | value | link | url | doi | title | journal | funder
    | funding | grant | approval | registration | details | data | results? | statistics? | percentage
    | sample\ssize | location | city | country )"""
_OWNER = r"""(?: start | end | institution | university | committee | ethics\scommittee | journal | funder
    | funding\s(?:agency|body) | grant | protocol | approval | project | IRB | ethics )"""
_PLACEHOLDERS = (
    _Sign(
        "unfilled",
        "is a placeholder that was not filled in",
        _verbose(rf"""
              [\[<{{] \s? (?: please\s )? (?: insert | add | enter | include | specify | provide
                | fill\sin ) \s
              (?! [^\]>}}]{{0,40}} \b (?: table | fig(?:ure)? ) s? \b )       # but not [Insert Table 1 here]
              # [insert registration number]
              [^\[\]<>{{}}]{{0,60}}? \b {_WANTED} \b [^\[\]<>{{}}]{{0,60}} [\]>}}]
            | \[ your \s (?:\w+\s){{0,2}} {_WANTED} (?:\s\w+)? \]              # [Your Institution]
            | \[ (?: author | institution | university | hospital | grant | approval | registration | funder )
              \s (?: name | number ) \]
            | [\[(] (?: citations? | references? | refs? | sources? ) \s (?: needed | here | required ) [\])]
            | (?<=[a-z]\s) \( author \s? (?: \(s\) | et\sal\.? )? , \s year \) (?=[.,;])      # (Author, Year)
            | \( (?: add | insert ) \s (?:an?\s)? (?: citation | reference | ref | source ) s? (?:\shere)? \)
            | \b lorem \s ipsum \s dolor \b
            | (?-i: \b PLEASE \s FILL \s IN \b [A-Z\s]{{0,30}} [A-Z]
                  | \b (?: TITLE | ABSTRACT | INTRO | BACKGROUND | METHODS? | RESULTS | CONCLUSIONS? | CAPTION
                         | RELATED\sWORK | SETUP ) \s (?:GOES\s)? HERE \b
                  | ^ (?: Results | Conclusions? | Caption | Abstract ) \s [Hh]ere \.? $
                  | \[ (?: TODO | TBD | FIXME | CITE | CITATION | PLACEHOLDER ) \b [^\[\]]{{0,80}} \]
                  | \b (?: TODO | FIXME ) : | (?<=[a-z]\s) \[ REFS? \] (?=[.,;])
                  | \b NCT \d{{0,3}} X{{4,}} \b                                # NCT0XXXXXXX
                  | (?<=[a-z]\s) \( (?: CITE | REFS? ) \) (?=[.,;])            # (CITE)
                  | (?<=,\s) (?:19|20) XX (?=[);])                             # (Roe, 20XX)
                  | \b (?: was | were | is | of | = ) \s TBD (?= \s (?: years | months | days ) | \s?% )
                  # XX%
                  | (?<![\w/]) (?: XX+ (?:\.X+)? \s? % | [pPnN] \s? [=<] \s? (?: 0?\. | X\. )? XX+ \b ) )
        """),
        "[|<|{|needed|here|required|year)|lorem|fill in|todo|fixme|xx|tbd|(add|(insert|(cite|(ref",
    ),
    _Sign(
        "template",
        "is a placeholder that was not filled in",
        _verbose(r"""
              \[ insert \s (?! [^\]]{0,40} \b (?: table | fig(?:ure)? | about ) s? \b )
              (?! (?!wh) \w+ \s (?: was | were | is | are ) \s )       # but not [insert size was 350 bp]
              [^\[\]]{2,80} \]
            | \[ (?: describe | summari[sz]e | explain | discuss | state | add ) \s [^\[\]]{2,80}
              \s here \.? \]                                           # [Describe the findings here]
            | (?<![\w{\\}]) \{\{ \s? [a-z]{2,} (?: _[a-z]+ )+ \s? \}\}   # {{sample_size}}
        """),
        "[insert|here]|here.]|{{",
        may_be_material=True,
    ),
    _Sign(
        "template",
        "is a placeholder that was not filled in",
        _verbose(rf"""
            (?<=[a-z]\s) [\[<]
            (?: {_OWNER} \s (?: name | date | number | title )         # [start date], <institution name>
              | city, \s (?: country | state )
              | (?-i:Name) \s of \s (?:the\s)? {_OWNER} | X{{1,4}} (?= \] \s (?: patients | participants ) ) )
            [\]>]
        """),
        "[name|<name|name]|name>|[city|date]|date>|number]|number>|title]|title>|x]",
        may_be_material=True,
        # What a participant said is printed with such brackets in place of names.
        needs=re.compile(r"^(?!.*(?:[“”\"]|\b(?:I|[Mm]y|me|[Yy]our?|[Ss]?[Hh]e|said)\b))"),
    ),
    _Sign(
        "broken-link",
        "is what a typesetting program prints for a reference that it cannot resolve",
        _verbose(r"""
              # Table ??
              \b (?: table | fig(?:ure|\.) | section | equation | eq\. | appendix | algorithm ) \s \(? \?\?
            | \[ \? (?: ,\s?\? )* \]
            | (?-i: \b Reference \s source \s not \s found | \b Bookmark \s not \s defined )  # Word's
        """),
        "?|source not found|bookmark not",
    ),
)


class _LeftoverProbe(ManuscriptProbe):
    kind = Kind.TEXT
    signs: tuple[_Sign, ...]
    reads_references = True

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        references = paper.manuscript.references if self.reads_references else ()
        texts = (*paper.derive(texts_of), *(Sentence(each.text, each.location) for each in references))
        index = TextIndex(texts)
        hinted = [(sign, index.holding(sign.hint.split("|"))) for sign in self.signs]
        for place in sorted({place for _, places in hinted for place in places}):
            yield from self._scan_text(
                texts[place], [sign for sign, places in hinted if place in places], paper
            )

    def _scan_text(self, sentence: Sentence, signs: list[_Sign], paper: Paper) -> Iterator[Scanned]:
        taken: list[range] = []
        for sign in signs:
            for found in sign.pattern.finditer(sentence.text):
                if is_quoted(found) or _is_survey_item(found) or any(found.start() in span for span in taken):
                    continue
                if sign.needs and not sign.needs.search(sentence.text.replace(found[0], " ")):
                    continue
                taken.append(range(*found.span()))
                message = f'"{found[0]}" {sign.meaning}'
                if sign.may_be_material and paper.derive(studies_language_models):
                    yield Remark(f"{message}, unless the paper quotes it as its material", sentence.location)
                else:
                    finding = self.finds(
                        ProbeResult.SUSPECTS, sign.code, message, found[0], weight=sign.weight
                    )
                    yield CheckedText.whole(sentence, finding)


class ChatbotTextProbe(_LeftoverProbe):
    name = "chatbot-text"
    criterion = "No sentence is a chatbot's remark to its user."
    signs = _CHATBOT
    reads_references = False  # Titles quote such remarks.


class CitationTokenProbe(_LeftoverProbe):
    name = "citation-token"
    criterion = "No chatbot's internal mark for a source stands in the text."
    signs = _TOKENS


class PlaceholderProbe(_LeftoverProbe):
    name = "placeholder"
    criterion = "No placeholder is left unfilled."
    signs = _PLACEHOLDERS


CHATBOT_TEXT, CITATION_TOKEN, PLACEHOLDER = ChatbotTextProbe(), CitationTokenProbe(), PlaceholderProbe()


def _is_survey_item(found: re.Match[str]) -> bool:
    """A questionnaire rightly has gaps, as in "How much do you trust [insert name]?"."""
    rest = found.string.replace(found[0], "")
    return "insert" in found[0].lower() and bool(re.search(r"\?|\b(?:[Yy]our?|I|[Mm]y)\b", rest))
